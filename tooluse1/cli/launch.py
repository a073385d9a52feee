"""`run`, from its flags to its exit status."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from tooluse1.cli.flags import Flags
from tooluse1.cli.output import exit_status, note, print_json, say
from tooluse1.cli.progress import ProgressReporter
from tooluse1.cli.summary import print_summary
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.runner.run import Outcome, run


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    """Schedulers stop a job with SIGTERM, which should end it as tidily as Ctrl-C does."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def launch(flags: Flags) -> int:
    output = flags.output_path
    if flags.status_file and flags.status_file.resolve() == output.resolve():
        raise InputError("bad_flag", "--status-file and --output name the same file. Give each its own.")
    reporter = ProgressReporter(flags.status_file)
    outcome = attempt(
        reporter, lambda: run(flags.plan(), lambda stack: flags.open_backends(stack, reporter.notify), reporter)
    )
    if flags.as_json:
        print_json(outcome_json(outcome, output))
    else:
        print_outcome(outcome, output)
    if outcome.error:
        note(f"Error: {outcome.error.message}")
    return exit_status(outcome.error) if outcome.error else 0


def attempt(reporter: ProgressReporter, play: Callable[[], Outcome]) -> Outcome:
    """Play one suite, and tell the reporter how it ended, however that was."""
    outcome = Outcome(None, UnavailableError("crashed", "The harness stopped on an unexpected error. See its log."))
    try:
        # Libraries print as they load, and stdout is for the result.
        with _terminate_as_interrupt(), redirect_stdout(sys.stderr):
            outcome = play()
    except ToolUseError as error:
        outcome = Outcome(None, error)
    except KeyboardInterrupt:
        message = "The run was interrupted. Repeat the command with --resume to finish."
        outcome = Outcome(None, UnavailableError("interrupted", message))
    finally:
        reporter.close(outcome.error)
    return outcome


def outcome_json(outcome: Outcome, output: Path) -> dict[str, Any]:
    graded, problem = outcome.graded, outcome.error
    result = graded.to_json() | {"output": str(output)} if graded else {}
    return result | ({"complete": False, "error": problem.code, "message": problem.message} if problem else {})


def print_outcome(outcome: Outcome, output: Path) -> None:
    if outcome.graded:
        if not outcome.error:
            print_summary(outcome.graded)
        say(f"{'Incomplete results' if outcome.error else 'Results'}: {output}")
