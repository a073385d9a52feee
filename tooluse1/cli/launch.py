"""`run`, from its flags to its exit status."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from tooluse1.cli.flags import Flags
from tooluse1.cli.output import exit_status, note, print_json, say
from tooluse1.cli.progress import ProgressReporter
from tooluse1.cli.summary import print_summary
from tooluse1.errors import InputError, ToolUseError, UnavailableError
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
    outcome = Outcome(None, UnavailableError("crashed", "The harness stopped on an unexpected error. See its log."))
    try:
        # Libraries print as they load, and stdout is for the result.
        with _terminate_as_interrupt(), redirect_stdout(sys.stderr):
            outcome = run(flags.plan(), lambda stack: flags.open_backends(stack, reporter.notify), reporter)
    except ToolUseError as error:
        outcome = Outcome(None, error)
    except KeyboardInterrupt:
        message = "The run was interrupted. Repeat the command with --resume to finish."
        outcome = Outcome(None, UnavailableError("interrupted", message))
    finally:
        reporter.close(outcome.error)
    graded, problem = outcome.graded, outcome.error
    if flags.as_json:
        result = graded.to_json() | {"output": str(output)} if graded else {}
        print_json(result | ({"complete": False, "error": problem.code, "message": problem.message} if problem else {}))
    elif graded:
        if not problem:
            print_summary(graded)
        say(f"{'Incomplete results' if problem else 'Results'}: {output}")
    if problem:
        note(f"Error: {problem.message}")
    return exit_status(problem) if problem else 0
