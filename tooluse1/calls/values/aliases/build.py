"""Write the alias tables from CLDR, the tz database and the lists in `data/aliases/sources/`.

A changed table can change verdicts, so the two libraries are pinned, and a change goes with a new grader version.
"""

import json
from importlib import metadata
from pathlib import Path

from tooluse1.calls.values.aliases import FOLDER
from tooluse1.core.errors import InputError
from tooluse1.core.paths import data_dir

PINS = {"babel": "2.19.0", "tzdata": "2026.6"}


def unavailable_reason() -> str | None:
    """Why the tables cannot be regenerated here, if they cannot. Grading needs only the shipped ones."""
    for package, pin in PINS.items():
        try:
            installed = metadata.version(package)
        except metadata.PackageNotFoundError:
            installed = None
        if installed != pin:
            wanted = " ".join(f"{name}=={version}" for name, version in PINS.items())
            return f"Regenerating the alias tables needs {package} {pin}. Run `pip install {wanted}`."
    return None


def build(check: bool = False, folder: Path | None = None) -> list[str]:
    """Bring the tables up to date, and list the files that were rewritten or, with `check`, would be."""
    if reason := unavailable_reason():
        raise InputError("missing_dependency", reason)
    from tooluse1.calls.values.aliases.tables import all_tables

    folder = folder or data_dir() / FOLDER
    stale = []
    for name, meanings in all_tables(folder / "sources").items():
        path, content = folder / f"{name}.json", _serialise(meanings)
        if not path.is_file() or path.read_bytes() != content:
            stale.append(f"{FOLDER}/{path.name}")
            if not check:
                path.write_bytes(content)
    return stale


def _serialise(meanings: dict[str, str]) -> bytes:
    """One meaning to a line, so that a diff shows what changed."""
    names: dict[str, list[str]] = {}
    for name, meaning in sorted(meanings.items()):
        names.setdefault(meaning, []).append(name)
    lines = (json.dumps({meaning: names[meaning]}, ensure_ascii=False)[1:-1] for meaning in sorted(names))
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
