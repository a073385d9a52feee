"""`run --suite all`: one model, loaded once, and one results file for each suite."""

import os
import shlex
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from tooluse1 import suites
from tooluse1.cli.flags import Flags
from tooluse1.cli.launch import attempt, outcome_json, print_outcome
from tooluse1.cli.output import exit_status, note, print_json, say
from tooluse1.cli.progress import ProgressReporter
from tooluse1.core.errors import InputError
from tooluse1.runner.run import Backends, Outcome, Plan, run


class _Model:
    """Opens the backends when the first suite needs them, and keeps them for the others."""

    def __init__(self, flags: Flags, reporter: ProgressReporter) -> None:
        self._flags, self._reporter = flags, reporter
        self._stack = ExitStack()
        self._backends: Backends | None = None
        self.failed_to_load = False

    def play(self, flags: Flags) -> Outcome:
        plan = flags.plan()
        outcome = run(plan, partial(self._open, plan), self._reporter)
        if outcome.error:
            # Requests may still be in flight, and their replies must not reach the next suite.
            self.close()
        return outcome

    def _open(self, plan: Plan, _: ExitStack) -> Backends:
        if self._backends is None:
            self.failed_to_load = True
            self._backends = self._flags.open_backends(self._stack, self._reporter.notify)
            self.failed_to_load = False
        return self._backends if plan.options.user_model else {"model": self._backends["model"]}

    def close(self) -> None:
        self._backends = None
        self._stack.close()


def launch_all(flags: Flags) -> int:
    flags.check_for_all()
    reporter = ProgressReporter(flags.status_file)
    model = _Model(flags, reporter)
    outcomes: dict[str, Outcome] = {}
    try:
        for name in suites.NAMES:
            note(f"Suite {name}")
            outcome = outcomes[name] = attempt(reporter, partial(_play, model, flags, name))
            if not flags.as_json:
                print_outcome(outcome, flags.output_for(name))
                say()
            if outcome.error:
                note(f"Error in {name}: {outcome.error.message}")
                if model.failed_to_load or outcome.error.code == "interrupted":
                    break
    finally:
        model.close()
    errors = {name: outcome.error for name, outcome in outcomes.items() if outcome.error}
    reporter.close(next(iter(errors.values()), None))
    _conclude(flags, outcomes)
    # Bad input only if nothing could be done. Otherwise the run is incomplete, and can be resumed.
    if any(outcome.graded for outcome in outcomes.values()):
        return 1 if errors else 0
    return max(map(exit_status, errors.values()))


def _play(model: _Model, flags: Flags, name: str) -> Outcome:
    own = flags.for_suite(suites.load(name))
    if flags.status_file and flags.status_file.resolve() == own.output_path.resolve():
        raise InputError("bad_flag", f"--status-file is the results file of {name}. Give each its own.")
    return model.play(own)


def _conclude(flags: Flags, outcomes: dict[str, Outcome]) -> None:
    unfinished = [name for name in suites.NAMES if name not in outcomes or outcomes[name].error]
    ready = [
        flags.output_for(name)
        for name, outcome in outcomes.items()
        if not outcome.error and outcome.graded and outcome.graded.complete
    ]
    command = _submit_command(ready) if ready else None
    if flags.as_json:
        each: dict[str, Any] = {name: outcome_json(found, flags.output_for(name)) for name, found in outcomes.items()}
        print_json({"complete": len(ready) == len(suites.NAMES), "suites": each, "submit": command})
        return
    if unfinished:
        say(f"Not finished: {', '.join(unfinished)}. Once the cause is fixed, repeat the command with --resume.")
    if command:
        say("To submit, with the board's address or dataset repo after --to:")
        say(command)
    elif len(unfinished) < len(suites.NAMES):
        say("Nothing to submit: a board takes complete files only. Repeat the command with --resume and no --limit.")


def _submit_command(files: list[Path]) -> str:
    # A name that starts with a dash would be read as a flag.
    names = [f".{os.sep}{path}" if str(path).startswith("-") else str(path) for path in files]
    words = ["tooluse1", "submit", *names, "--to", "ORG/NAME"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
