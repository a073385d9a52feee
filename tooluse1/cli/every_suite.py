"""`run --suite all`: one model, loaded once, and one results file for each suite."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tooluse1 import suites
from tooluse1.api.evaluation import Evaluator
from tooluse1.api.settings import PLAY_FLAGS, USER_SERVER_OPTIONS, RunSettings
from tooluse1.calls import FORMATS
from tooluse1.cli.launch import outcome_json, output_for, print_outcome, running, settings_of
from tooluse1.cli.output import exit_status, print_json, say
from tooluse1.core.errors import ToolUseError
from tooluse1.core.options import bad_flag
from tooluse1.core.text import note
from tooluse1.runner.progress import ProgressReporter
from tooluse1.runner.run import Outcome


def launch_all(flags: Mapping[str, Any], as_json: bool) -> int:
    settings = settings_of({**flags, "resume": False})
    _check(settings)
    defaults = {name: output_for(flags, name) for name in suites.names()}
    files = {
        name: settings.output.expanduser() / path.name if settings.output else path for name, path in defaults.items()
    }
    reporter = ProgressReporter(settings.status_file)
    outcomes: dict[str, Outcome] = {}
    with Evaluator(settings, reporter) as evaluator:
        for name, file in files.items():
            note(f"Suite {name}")
            with running():
                try:
                    outcome = evaluator.play(_for_suite(flags, settings, name, file))
                except ToolUseError as error:
                    outcome = Outcome(None, error)
            outcomes[name] = outcome
            if not as_json:
                print_outcome(outcome, file)
                say()
            if outcome.error:
                note(f"Error in {name}: {outcome.error.message}")
                if evaluator.failed_to_load or outcome.error.code == "interrupted":
                    break
    errors = [outcome.error for outcome in outcomes.values() if outcome.error]
    reporter.close(errors[0] if errors else None)
    _conclude(files, outcomes, as_json)
    # Bad input only if nothing could be done. Otherwise the run is incomplete, and can be resumed.
    if any(outcome.graded for outcome in outcomes.values()):
        return 1 if errors else 0
    return max(map(exit_status, errors))


def _check(settings: RunSettings) -> None:
    """What can be refused before any suite starts."""
    for name in ("subset", "variant_seed", "repeats", "fail_under", "junit"):
        if getattr(settings, name) not in (None, []):
            raise bad_flag(name, "belongs to one suite, so it cannot go with --suite all. Choose a --suite.")
    if settings.protocol not in ("all", *FORMATS):
        raise bad_flag("protocol", f"must be one of: all, {', '.join(FORMATS)}. For native calls, add --native-tools.")
    output = settings.output_path
    if output and (output.suffix in (".json", ".gz") or os.path.isfile(output)):  # noqa: PTH113 (never raises)
        raise bad_flag("output", "names a folder with --suite all, which writes a file for each suite. Name a folder.")


def _for_suite(flags: Mapping[str, Any], settings: RunSettings, name: str, output: Path) -> RunSettings:
    """A flag reaches only the suites that take it."""
    suite = suites.load(name)
    unset = [flag for flag, option in PLAY_FLAGS.items() if option not in suite.play_options]
    if "user_base_url" in unset:
        unset += [option for option in USER_SERVER_OPTIONS if option not in settings.spec.options.model_fields]
    protocol = settings.protocol if settings.protocol in suite.protocols else "all"
    return settings_of({**flags, **dict.fromkeys(unset), "suite": name, "output": output, "protocol": protocol})


def _conclude(files: dict[str, Path], outcomes: dict[str, Outcome], as_json: bool) -> None:
    unfinished = [name for name in files if name not in outcomes or outcomes[name].error]
    ready = [
        files[name] for name, found in outcomes.items() if not found.error and found.graded and found.graded.complete
    ]
    command = _submit_command(ready) if ready else None
    if as_json:
        each = {name: outcome_json(found, files[name]) for name, found in outcomes.items()}
        print_json({"complete": len(ready) == len(files), "suites": each, "submit": command})
        return
    if unfinished:
        say(f"Not finished: {', '.join(unfinished)}. Once the cause is fixed, repeat the command with --resume.")
    if command:
        say("To submit, with the board's address or dataset repo after --to:")
        say(command)
    elif len(unfinished) < len(files):
        say("Nothing to submit: a board takes complete files only. Repeat the command with --resume and no --limit.")


def _submit_command(files: list[Path]) -> str:
    # A name that starts with a dash would be read as a flag.
    names = [f".{os.sep}{path}" if str(path).startswith("-") else str(path) for path in files]
    words = ["tooluse1", "submit", *names, "--to", "ORG/NAME"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
