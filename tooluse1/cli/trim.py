from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json, say
from tooluse1.core.errors import InputError


def trim(
    file: Annotated[Path, typer.Argument(help="A results file that a board refuses as too large.", readable=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: FILE, ending in .trimmed.json.")
    ] = None,
    max_file_mb: Annotated[int, typer.Option(min=1, help="The board's limit for a file.")] = 64,
    max_output_kb: Annotated[int, typer.Option(min=1, help="The board's limit for one output.")] = 256,
    as_json: JsonFlag = False,
) -> None:
    """Write a copy of a results file that fits a board, with long thoughts cut short and the same verdicts."""
    from tooluse1.api.results import load_results

    name = file.name.removesuffix(".gz").removesuffix(".json")
    target = output or file.with_name(f"{name}.trimmed.json")
    run = load_results(file)
    if target.exists() and target.samefile(file):
        raise InputError("bad_output", f"The copy would replace {file}, and its thoughts be lost. Name another file.")
    short = run.trimmed(max_file_mb, max_output_kb)
    if short is run:
        if as_json:
            print_json({"output": str(file), "records_cut": 0, "score": run.score})
        else:
            say(f"{file} already fits. Nothing was written.")
        return
    mark = short.graded.results.trimmed
    path, cut = short.save(target), mark.records_cut if mark else 0
    if as_json:
        print_json({"output": str(path), "records_cut": cut, "score": short.score})
        return
    say(f"Wrote {path}, which has the same verdicts and scores {short.score:.1%}.")
    if cut:
        say(f"The outputs of {cut} records were cut, so only the original can be replayed. Keep it.")
