from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json, say
from tooluse1.core.errors import InputError


def report(
    file: Annotated[Path, typer.Argument(help="A results file, complete or not.", readable=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PAGE", help="Default: FILE, ending in .html.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML page with a file's findings, heat map and cases."""
    from tooluse1.core.files import write_atomically
    from tooluse1.report.findings import findings
    from tooluse1.report.page import render_report
    from tooluse1.results.grading import grade_results
    from tooluse1.results.reading import read_file

    graded = grade_results(read_file(file).results)
    page = output or file.with_name(file.name.removesuffix(".gz").removesuffix(".json") + ".html")
    try:
        _check(page, file)
        html = render_report(graded).encode()
        page.parent.mkdir(parents=True, exist_ok=True)
        if page.exists() and not page.is_file():
            page.write_bytes(html)  # A pipe or a device must not be replaced.
        else:
            write_atomically(page.resolve(), html)
    except OSError as error:
        raise InputError(
            "unwritable_output", f"Cannot write {page}: {error.strerror}. Choose another --output."
        ) from None
    found = findings(graded)
    if as_json:
        listed = [{"headline": f.headline, "detail": f.detail, "evaluations": len(f.units)} for f in found]
        print_json({"output": str(page), "score": graded.summary.overall.score, "findings": listed})
        return
    for finding in found:
        say(" ".join(f"- {finding.headline}. {finding.detail}".split()))
    say(f"Wrote {page}")


def _check(page: Path, file: Path) -> None:
    if page.is_dir():
        raise InputError("unwritable_output", f"{page} is a folder. Name a file with --output, such as report.html.")
    if page.exists() and (page.samefile(file) or page.suffix in (".json", ".jsonl", ".gz")):
        raise InputError(
            "unwritable_output", f"The page would overwrite {page}, which holds data. Give --output a name in .html."
        )
