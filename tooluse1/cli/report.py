from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json, say, say_line


def report(
    file: Annotated[Path, typer.Argument(help="A results file, complete or not.", readable=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PAGE", help="Default: FILE, ending in .html.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML page with a file's findings, heat map and cases."""
    from tooluse1.api.results import load_results
    from tooluse1.report.commands import native_note
    from tooluse1.report.findings import findings

    run = load_results(file)
    page = run.report(output or file.with_name(file.name.removesuffix(".gz").removesuffix(".json") + ".html"))
    found = findings(run.graded)
    if as_json:
        listed = [{"headline": f.headline, "detail": f.detail, "evaluations": len(f.units)} for f in found]
        print_json({"output": str(page), "score": run.score, "findings": listed})
        return
    for finding in found:
        say(" ".join(f"- {finding.headline}. {finding.detail}".split()))
    if note := native_note(run.graded):
        say_line(note)
    say(f"Wrote {page}")
