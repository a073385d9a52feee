from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json


def grade(
    file: Annotated[Path, typer.Argument(help="A results file: JSON, or gzipped JSON.", readable=False)],
    as_json: JsonFlag = False,
) -> None:
    """Score a results file from its raw outputs."""
    from tooluse1.api.results import load_results
    from tooluse1.cli.summary import print_summary

    graded = load_results(file).graded
    if as_json:
        print_json(graded.to_json())
    else:
        print_summary(graded)
