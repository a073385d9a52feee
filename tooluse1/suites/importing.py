"""What a suite declares so that `tooluse1 import` can read the result folders of its own harness."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted, some


@dataclass(frozen=True, slots=True)
class Converted:
    """One model's outputs, as a results file records them."""

    suite: Suite
    """In the tool mode that the outputs are in."""
    outputs: Mapping[str, list[str | None]]
    """By case id."""
    settings: Mapping[str, Any]
    """What the files show, and otherwise the harness's defaults."""
    notes: list[str]
    """Sentences on what was left out or assumed."""


@dataclass(frozen=True, slots=True)
class Importer:
    harness: str
    """Its name, which becomes `settings.backend`."""
    pattern: str
    """A glob that matches the names of result files, and of no score file."""
    convert: Callable[[Sequence[Path]], Converted]
    """Takes one model's files."""
    subfolders: Collection[str] = ()
    """Names of folders that sort one model's files, and so are not models themselves."""


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    """The lines of a result file, each with an `id` and a `result`."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield _row(line, f"Line {number} of {path}")
    except OSError as error:
        raise InputError("unreadable_file", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError("invalid_encoding", f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def results_by_case(paths: Sequence[Path], cases: Collection[str], notes: list[str]) -> dict[str, dict[str, Any]]:
    """Each known case's last row, without its logs. What is passed over is added to `notes`."""
    found: dict[str, dict[str, Any]] = {}
    unknown, repeated = [], []
    for row in (row for path in paths for row in read_rows(path)):
        if row["id"] not in cases:
            unknown.append(quoted(row["id"]))
            continue
        if row["id"] in found:
            repeated.append(row["id"])
        found[row["id"]] = {"result": row["result"], "thought": bool(row.get("reasoning_content"))}
    if unknown:
        notes.append(f"Left out {len(unknown)} results whose ids the suite does not have: {some(unknown, 3)}.")
    if repeated:
        notes.append(f"Kept only the last result of the cases that have several: {some(repeated, 3)}.")
    return found


def _row(line: str, where: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(
            "invalid_json", f"{where} is not one JSON object. If the run was cut off there, delete that line."
        ) from None
    if not isinstance(row, dict) or not isinstance(row.get("id"), str) or "result" not in row:
        raise InputError("not_results", f'{where} lacks an "id" or a "result". Use the files that the harness wrote.')
    return row
