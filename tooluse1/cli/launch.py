"""`run`, from its flags to its exit status."""

import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import Any

from tooluse1 import suites
from tooluse1.api.evaluation import Evaluator
from tooluse1.api.results import Run
from tooluse1.api.settings import RunSettings
from tooluse1.cli.gate import report_failures
from tooluse1.cli.output import exit_status, print_json, say
from tooluse1.cli.summary import print_summary
from tooluse1.core.options import bad_flag
from tooluse1.core.text import note
from tooluse1.runner.output import default_output
from tooluse1.runner.progress import ProgressReporter
from tooluse1.runner.run import Outcome


def launch(flags: Mapping[str, Any], as_json: bool) -> int:
    settings = settings_of({**flags, "output": flags["output"] or output_for(flags, flags["suite"])})
    with Evaluator(settings, ProgressReporter(settings.status_file)) as evaluator, running():
        outcome = evaluator.play(settings)
    if not as_json:
        print_outcome(outcome, settings.output_path)
    checks = []
    if outcome.graded and (settings.fail_under or settings.junit):
        checks = Run(outcome.graded, outcome.data, settings.output_path).gate(settings.fail_under, settings.junit)
    if as_json:
        gate = {"gate": [asdict(check) for check in checks]} if settings.fail_under else {}
        print_json(outcome_json(outcome, settings.output_path) | gate)
    if outcome.error:
        note(f"Error: {outcome.error.message}")
        return exit_status(outcome.error)
    return int(report_failures(checks))


def settings_of(flags: Mapping[str, Any]) -> RunSettings:
    pairs = [option.partition("=") for option in flags["option"] or ()]
    if not all(name and equals for name, equals, _ in pairs):
        raise bad_flag("option", "must look like KEY=VALUE.")
    options = {name.replace("-", "_"): value for name, _, value in pairs}
    return RunSettings.of({**flags, "option": None, "options": options})


def output_for(flags: Mapping[str, Any], suite: str) -> Path:
    """Where a run goes without `--output`."""
    name = flags["model_id"] or flags["model"]
    if not flags["model_id"] and (PureWindowsPath(name).anchor or os.path.isdir(name)):  # noqa: PTH112 (never raises)
        name = f"local/{PureWindowsPath(os.path.abspath(name)).name}"  # noqa: PTH100 (keeps a link's name)
    if suites.is_path(suite):
        suite = PureWindowsPath(suite).stem
    return default_output(name, suite if flags["variant_seed"] is None else f"{suite}.fresh-{flags['variant_seed']}")


@contextmanager
def running() -> Iterator[None]:
    """Keep stdout for the result, since libraries print as they load, and let SIGTERM end a run as Ctrl-C does."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def outcome_json(outcome: Outcome, output: Path | None) -> dict[str, Any]:
    graded, problem = outcome.graded, outcome.error
    result = graded.to_json() | {"output": str(output)} if graded else {}
    return result | ({"complete": False, "error": problem.code, "message": problem.message} if problem else {})


def print_outcome(outcome: Outcome, output: Path | None) -> None:
    if outcome.graded:
        if not outcome.error:
            print_summary(outcome.graded)
        say(f"{'Incomplete results' if outcome.error else 'Results'}: {output}")
