"""Write `data/tooluse1.jsonl` and `data/manifest.json` from the sources, the same bytes on every platform."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tooluse1.core.errors import InputError
from tooluse1.core.paths import data_dir
from tooluse1.suites.tooluse1.data import (
    CORPUS_FILE,
    DIFFICULTIES,
    KINDS,
    LANGUAGES,
    MANIFEST_FILE,
    Case,
    digest_of,
    parse_cases,
)
from tooluse1.suites.tooluse1.releases import VERSION, fingerprint, native_fingerprint
from tooluse1.suites.tooluse1.sources import Row, read_category

COUNTS = {
    "calculator": {"en": 15, "ru": 9},
    "get_weather": {"en": 8, "ru": 5},
    "web_search": {"en": 8, "ru": 4},
    "translate": {"en": 8, "ru": 5},
    "convert_currency": {"en": 8, "ru": 5},
    "convert_units": {"en": 8, "ru": 5},
    "set_timer": {"en": 6, "ru": 4},
    "save_note": {"en": 6, "ru": 4},
    "get_time": {"en": 6, "ru": 4},
    "multi_step": {"en": 6, "ru": 4},
    "negative": {"en": 30, "ru": 20},
    "clarification": {"en": 5, "ru": 5},
}


def build(check: bool = False, *, folder: Path | None = None) -> list[str]:
    """Return the names of the files that were rewritten or, with `check`, that are out of date."""
    folder = folder or data_dir()
    rows = _read_rows(folder / "cases")
    raw = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    wanted = {CORPUS_FILE: raw, MANIFEST_FILE: (json.dumps(_manifest(raw), indent=2) + "\n").encode()}
    stale = [name for name, data in wanted.items() if not _holds(folder / name, data)]
    if not check:
        for name in stale:
            _write(folder / name, wanted[name])
    return stale


def _read_rows(folder: Path) -> list[Row]:
    if strays := sorted(path.name for path in folder.glob("*.y*ml") if path.name.removesuffix(".yaml") not in COUNTS):
        raise InputError("bad_source", f"cases/{strays[0]} is not named after a category: {', '.join(COUNTS)}")
    rows = [row for category in COUNTS for row in read_category(folder, category)]
    _refuse_duplicates(rows)
    found = Counter((row["category"], row["lang"]) for row in rows)
    for category, counts in COUNTS.items():
        for lang, count in counts.items():
            if found[category, lang] != count:
                message = f"cases/{category}.yaml has {found[category, lang]} {lang} cases, but must have {count}"
                raise InputError("bad_source", message)
    # Ids fix the order, so moving a case within its file leaves the digest alone.
    return sorted(rows, key=lambda row: (row["lang"], list(COUNTS).index(row["category"]), row["id"]))


def _refuse_duplicates(rows: list[Row]) -> None:
    for case, count in Counter(row["id"] for row in rows).items():
        if count > 1:
            raise InputError("bad_source", f"{count} cases have the id {case}; give each its own")
    speakers: dict[str, str] = {}
    for row in rows:
        first = speakers.setdefault(" ".join(row["user"].casefold().split()), row["id"])
        if first != row["id"]:
            raise InputError("bad_source", f"{row['id']} repeats the utterance of {first}; reword one of them")


def _manifest(raw: bytes) -> dict[str, Any]:
    cases = parse_cases(raw)
    calls = sum(case.expect["tool"] is not None for case in cases)
    return {
        "name": "tooluse1",
        "version": VERSION,
        "digest": digest_of(raw),
        "prompts_digest": fingerprint(cases),
        "native_prompts_digest": native_fingerprint(cases),
        "license": "Apache-2.0",
        "provenance": "The cases are model-written. Scores compare only within one digest.",
        "counts": {
            "cases": len(cases),
            "call": calls,
            "no_call": len(cases) - calls,
            "lang": _tally(cases, "lang", LANGUAGES),
            "category": _tally(cases, "category", COUNTS),
            "difficulty": _tally(cases, "difficulty", DIFFICULTIES),
            "kind": _tally(cases, "kind", KINDS),
        },
    }


def _tally(cases: Iterable[Case], field: str, values: Iterable[str]) -> dict[str, int]:
    found = Counter(getattr(case, field) for case in cases)
    return {value: found[value] for value in values}


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def _write(path: Path, data: bytes) -> None:
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        message = f"cannot write {path.name}: {error.strerror}. Build in a checkout that you can write to."
        raise InputError("not_writable", message) from error
