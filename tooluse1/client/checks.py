"""What a file has to pass before any board publishes it. The sender and the board run the same checks."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite
from tooluse1.core.text import one_line
from tooluse1.results.carried import carried_suite
from tooluse1.results.credentials import refuse_credentials
from tooluse1.results.grading import Graded, grade_results
from tooluse1.results.reading import read_file
from tooluse1.results.schema import Results

MAX_NAME = 256


@dataclass(frozen=True, slots=True)
class Checked:
    path: Path
    id: str
    """The id that a board will give it."""
    raw: bytes
    graded: Graded


def admit(results: Results, suite: Suite | None = None) -> Graded:
    """Grade a file by `suite` or else by the installed one, or raise the reason why no board takes it."""
    refuse_credentials(results)
    names = {f"model.{name}": getattr(results.model, name) for name in ("id", "revision")}
    names |= {f"settings.{name}": getattr(results.settings, name) for name in ("backend", "dtype", "user_model")}
    names["settings.decoding_overrides"] = ", ".join(results.settings.decoding_overrides)
    # These are copied into the row, which every reader of the board loads.
    for field, value in names.items():
        if value and len(value) > MAX_NAME:
            raise InputError("invalid_results", f"{field} is longer than {MAX_NAME} characters. Shorten it.")
    if not results.model.id.strip():
        raise InputError("invalid_results", "model.id is blank. Name the model, for example with --model-id.")
    if results.suite.twins:
        raise InputError(
            "fresh_cases",
            "This file played fresh cases (--variant-seed), which are not ranked: the board's worker draws its own "
            "seed for each checked row. Run again without --variant-seed, and submit that file.",
        )
    if (results.suite.repeats or 1) > 1:
        raise InputError(
            "repeated_cases", "This file played each case several times. Run again without --repeats, and submit that."
        )
    graded = grade_results(results, suite)
    if not graded.complete and not graded.accepted_in_part:
        raise InputError(
            "incomplete",
            f"{graded.unranked_reason} The board takes complete files only: run without --limit and --subset, "
            "or finish the run with --resume.",
        )
    return graded


def check_files(paths: Iterable[Path]) -> list[Checked]:
    """Each distinct file, once all have passed. A folder stands for the results files in it."""
    checked: dict[str, Checked] = {}
    faults: list[tuple[Path, InputError]] = []
    for path in (file for named in paths for file in _files_in(named)):
        try:
            loaded = read_file(path)
            file_id = hashlib.sha256(loaded.raw).hexdigest()[:16]
            if file_id not in checked:
                graded = admit(loaded.results, carried_suite(loaded.results))
                checked[file_id] = Checked(path, file_id, loaded.raw, graded)
        except InputError as error:
            faults.append((path, error))
    if faults:
        reasons = "".join("\n" + one_line(f"{path}: {error.message}") for path, error in faults)
        raise InputError(faults[0][1].code, f"Nothing was sent.{reasons}")
    return list(checked.values())


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := sorted([*path.glob("*.json"), *path.glob("*.json.gz")])):
        raise InputError(
            "unreadable_file",
            f"The folder {path} holds no .json file. `tooluse1 run` writes one, and `tooluse1 import` converts "
            "another harness's results.",
        )
    return files
