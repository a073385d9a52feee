import gc
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tooluse1.cli.output import JsonFlag, print_json, say
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError

if TYPE_CHECKING:
    from tooluse1.backends.transformers.loading import Checkpoint
    from tooluse1.runner.progress import ProgressReporter

_SHOWN = 10


def _option(text: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


def verify(
    file: Annotated[Path, typer.Argument(help="A results file, whole or partial.", readable=False)],
    as_json: JsonFlag = False,
    model: Annotated[str | None, _option("Default: the Hub model that the file names.", "ID|PATH")] = None,
    revision: Annotated[str | None, _option("Default: the file's commit, else the head.", "R")] = None,
    device: Annotated[str, _option("auto, cpu, mps, cuda or cuda:N.", "D")] = "auto",
    dtype: Annotated[str, _option("What to replay in: auto, float32, bfloat16 or float16.", "D")] = "auto",
    memory_gb: Annotated[float | None, _option("The most memory to plan for.", "GB")] = None,
    output: Annotated[Path | None, _option("Keep the evidence here, as JSON.", "FILE", "--output", "-o")] = None,
    status_file: Annotated[Path | None, _option("Keep the progress here, as JSON.", "FILE")] = None,
) -> None:
    """Check that the named weights produce a file's outputs. Exits 1 unless they do."""
    from tooluse1.runner.progress import ProgressReporter

    paths = [path.resolve() for path in (file, output, status_file) if path]
    if len(set(paths)) < len(paths):
        raise InputError("bad_flag", "FILE, --output and --status-file must be different files. Give each its own.")
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InputError("bad_flag", f"Cannot write --output {output}. Name a file in a folder that exists.")
    if memory_gb is not None and not 0 < memory_gb < float("inf"):
        raise InputError("bad_flag", "--memory-gb must be a number above 0.")
    reporter = ProgressReporter(status_file)
    error: ToolUseError | None = UnavailableError("crashed", "The replay stopped before its end. See its log.")
    try:
        # Libraries print as they load, and stdout is for the result.
        with redirect_stdout(sys.stderr):
            evidence = _replay(file, reporter, memory_gb, model=model, revision=revision, device=device, dtype=dtype)
        if output:
            _write(output, evidence)
        error = None
    except ToolUseError as raised:
        error = raised
        raise
    finally:
        reporter.close(error)
    (print_json if as_json else _print)(evidence)
    raise typer.Exit(evidence["verdict"] != "match")


def _replay(file: Path, reporter: "ProgressReporter", memory_gb: float | None, **weights: Any) -> dict[str, Any]:
    from tooluse1.api.results import load_results
    from tooluse1.verify import skip_reason
    from tooluse1.verify.evidence import Evidence

    graded = load_results(file).graded
    if reason := skip_reason(graded.results):
        return Evidence("inconclusive", reason, graded.results.model.id).to_json()
    from tooluse1.verify.precision import reconsider
    from tooluse1.verify.replay import load_named, replay

    def load(dtype: str, revision: str | None) -> "Checkpoint":
        gc.collect()  # Two copies of the weights may not fit.
        model, device = weights["model"], weights["device"]
        return load_named(graded, model=model, revision=revision, device=device, dtype=dtype, notify=reporter.notify)

    reporter.expect(len(graded.records))
    chosen, progress = weights["dtype"], partial(reporter.progress, failed=0)
    found = replay(graded, load(chosen, weights["revision"]), memory_gb=memory_gb, progress=progress)
    if chosen == "auto":
        found = reconsider(graded, found, partial(load, revision=found.revision), memory_gb)
    return found.to_json()


def _write(output: Path, evidence: dict[str, Any]) -> None:
    import json

    from tooluse1.core.files import write_atomically

    try:
        write_atomically(output, json.dumps(evidence, indent=1).encode())
    except OSError as error:
        raise UnavailableError("cannot_write", f"Cannot write {output}: {error.strerror}. Choose another.") from None


def _print(evidence: dict[str, Any]) -> None:
    say(f"{evidence['verdict']}: {evidence['reason']}")
    if evidence["largest_gap"] is not None:
        commit = f" at {evidence['revision'][:12]}" if evidence["revision"] else ""
        say(
            f"Replayed {evidence['model']}{commit} in {evidence['dtype']}. Largest gap: "
            f"{evidence['largest_gap']:.2f} logits, where rounding explains up to {evidence['tolerance']:.2f}."
        )
    for found in evidence["divergences"][:_SHOWN]:
        say(f"\n{found['case']} in {found['protocol']}, output {found['turn'] + 1}, character {found['offset']}")
        if found["cause"] == "context":
            say("  An output is null exactly when its prompt fills the model's context, and this one breaks that rule.")
        elif found["cause"] == "too_long":
            say(f"  The token limit ends it after {found['before']!r}, but it goes on with {found['recorded']!r}.")
        else:
            say(f"  after      {found['before']!r}")
            say(f"  the file   {repr(found['recorded']) if found['recorded'] else 'stops'}")
            say(f"  the model  {found['preferred']!r}, by {found['gap']:.2f} logits")
    if (more := len(evidence["divergences"]) - _SHOWN) > 0:
        say(f"\nAnd {more} more. --json lists them all.")
