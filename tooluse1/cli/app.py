"""The list of commands, and the one place where an error becomes a message and an exit status."""

import atexit
import gc
import io
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from tooluse1 import __version__
from tooluse1.cli.build import build
from tooluse1.cli.compare import compare
from tooluse1.cli.fetch import fetch
from tooluse1.cli.grade import grade
from tooluse1.cli.import_ import import_
from tooluse1.cli.init import init
from tooluse1.cli.match import match
from tooluse1.cli.output import exit_status, print_json
from tooluse1.cli.report import report
from tooluse1.cli.run import run
from tooluse1.cli.selftest import selftest
from tooluse1.cli.submit import submit
from tooluse1.cli.trim import trim
from tooluse1.cli.verify import verify
from tooluse1.core.errors import ToolUseError
from tooluse1.core.extras import explain_missing_extras
from tooluse1.core.text import note

COMMANDS: list[Callable[..., None]] = [
    run,
    grade,
    verify,
    compare,
    report,
    trim,
    submit,
    import_,
    match,
    init,
    selftest,
    fetch,
    build,
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tooluse1 {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure whether a chat model calls tools correctly, and only when it should.

    Exit status: 0 done; 1 a check failed or a run is incomplete; 2 bad input.
    """


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command and exit with its status."""
    if argv is None:
        # The process is ours. Searching fresh imports for garbage, and again on exit, takes a fifth of `grade`.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe cannot encode Russian, and that must not end a run.
            stream.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # typer builds a validator for each flag of each command that it is given, so it gets only the one that is named.
    named = {command.__name__.removesuffix("_"): command for command in COMMANDS}
    for name in [name for name in named if arguments[:1] == [name]] or named:
        app.command(name)(named[name])
    try:
        with explain_missing_extras():
            app(arguments, prog_name="tooluse1")
    except ToolUseError as error:
        note(f"Error: {error.message}")
        if "--json" in arguments:
            print_json({"error": error.code, "message": error.message})
        sys.exit(exit_status(error))
