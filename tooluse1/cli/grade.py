from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json


def grade(
    file: Annotated[Path, typer.Argument(help="A results file: JSON, or gzipped JSON.", readable=False)],
    as_json: JsonFlag = False,
) -> None:
    """Score a results file from its raw outputs."""
    from tooluse1.cli.summary import print_summary
    from tooluse1.results.grading import grade_results
    from tooluse1.results.reading import read_file

    graded = grade_results(read_file(file).results)
    if as_json:
        print_json(graded.to_json())
    else:
        print_summary(graded)
