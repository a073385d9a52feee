from pathlib import Path
from typing import Annotated, Any

import typer

from tooluse1.cli.output import JsonFlag, print_json, say, say_line
from tooluse1.core.errors import InputError


def import_(
    folder: Annotated[
        Path, typer.Argument(help="One model's results, as BFCL or ACEBench wrote them.", readable=False)
    ],
    model_id: Annotated[str, typer.Option("--model-id", metavar="NAME", help="The model's name, such as org/model.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: results/NAME.SUITE.json.")
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(min=0, max=100, help="The run's, if not the harness's default. 0 is greedy.")
    ] = None,
    max_new_tokens: Annotated[int | None, typer.Option(min=1, help="The run's, if not the harness's default.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn another harness's result folder into a results file, and grade it. Score files are never read."""
    from tooluse1.cli.summary import print_summary
    from tooluse1.results.importing import find_run, import_run
    from tooluse1.results.writing import write_file
    from tooluse1.runner.output import claimed, default_output, move_aside

    settings: dict[str, Any] = {} if temperature is None else {"do_sample": temperature > 0, "temperature": temperature}
    settings |= {"max_new_tokens": max_new_tokens} if max_new_tokens else {}
    run = find_run(folder.expanduser())
    if output and output.expanduser().resolve() in [path.resolve() for path in run.files]:
        raise InputError("bad_output", f"--output {output} is one of the files to import. Choose another name.")
    imported = import_run(run, model_id, settings)
    suite, notes = imported.graded.suite, list(imported.notes)
    output = output.expanduser() if output else default_output(model_id, suite.name + ".native" * suite.is_native)
    with claimed(output):
        try:
            if output.exists() and output.stat().st_size and output.read_bytes() != imported.raw:
                notes.append(f"The file that was there is now {move_aside(output)}.")
            write_file(output, imported.raw)
        except OSError as error:
            raise InputError(
                "bad_output", f"Cannot write {output}: {error.strerror}. Choose another --output."
            ) from None
    if as_json:
        print_json(imported.graded.to_json() | {"output": str(output), "notes": notes})
        return
    print_summary(imported.graded)
    say()
    say(f"Read {len(imported.graded.records)} {'native' if suite.is_native else 'prompted'} results of {suite.title}.")
    for text in notes:
        say_line(text)
    say(f"Wrote {output}")
