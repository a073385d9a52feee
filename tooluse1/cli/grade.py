from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.gate import FailUnderFlag, JunitFlag, report_failures
from tooluse1.cli.output import JsonFlag, print_json


def grade(
    file: Annotated[Path, typer.Argument(help="A results file: JSON, or gzipped JSON.", readable=False)],
    as_json: JsonFlag = False,
    fail_under: FailUnderFlag = None,
    junit: JunitFlag = None,
) -> None:
    """Score a results file from its raw outputs."""
    from tooluse1.api.results import load_results
    from tooluse1.cli.summary import print_summary

    run = load_results(file)
    checks = run.gate(fail_under or (), junit) if fail_under or junit else []
    if as_json:
        print_json(run.to_json() | ({"gate": [asdict(check) for check in checks]} if fail_under else {}))
    else:
        print_summary(run.graded)
    if fail_under and report_failures(checks):
        raise typer.Exit(1)
