"""Turning the result folder of another harness into a results file. Scores are never read, only outputs."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.text import some
from tooluse1.results.grading import Graded, grade_results
from tooluse1.results.reading import read_results
from tooluse1.results.schema import FORMAT
from tooluse1.results.writing import dumps
from tooluse1.suites.importing import Importer


@dataclass(frozen=True, slots=True)
class ForeignRun:
    """One model's result files."""

    folder: Path
    importer: Importer
    files: list[Path]


@dataclass(frozen=True, slots=True)
class Imported:
    raw: bytes
    """The results file."""
    graded: Graded
    notes: list[str]
    """What was left out or assumed."""


def find_runs(folder: Path) -> list[ForeignRun]:
    """Every run in a folder, at any depth. A single result file is a run too."""
    if not folder.exists():
        raise InputError("unreadable_file", f"There is no folder {folder}. Check the path.")
    importers = _importers()
    runs = []
    for importer in importers:
        files: dict[Path, list[Path]] = {}
        for path in [folder] if folder.is_file() else sorted(folder.rglob(importer.pattern)):
            if path.match(importer.pattern) and path.is_file():
                files.setdefault(_run_folder(path, folder, importer), []).append(path)
        runs += [ForeignRun(own, importer, paths) for own, paths in files.items()]
    if not runs:
        patterns = " or ".join(importer.pattern for importer in importers)
        raise InputError(
            "not_results",
            f"{folder} holds no file named {patterns}. Name the folder with a model's results: score files are not "
            "read, and archives must be unpacked.",
        )
    return runs


def find_run(folder: Path) -> ForeignRun:
    """The one run in a folder."""
    first, *others = runs = find_runs(folder)
    if others:
        listed = some([str(run.folder) for run in runs], 3)
        raise InputError("several_runs", f"{folder} holds {len(runs)} runs ({listed}). Name the folder of one.")
    return first


def import_run(run: ForeignRun, model_id: str, settings: Mapping[str, Any] | None = None) -> Imported:
    """Convert and grade a run. `settings` replace the harness's defaults, which its files do not record."""
    if not model_id.strip():
        raise InputError("invalid_results", "The model's name is blank. Give it with --model-id.")
    converted, given = run.importer.convert(run.files), settings or {}
    suite, notes = converted.suite, list(converted.notes)
    if not converted.outputs:
        raise InputError("no_records", " ".join([f"{run.folder} holds no result that can be graded.", *notes]))
    defaults = {"backend": run.importer.harness, "max_new_tokens": suite.standard_max_new_tokens}
    content = {
        "format": FORMAT,
        "suite": {"name": suite.name, "version": suite.version, "digest": suite.digest},
        "model": {"id": model_id.strip()},
        "settings": {**defaults, "native_tools": suite.is_native, **converted.settings, **given},
        "records": [
            {"case": case, "protocol": suite.protocols[0], "outputs": converted.outputs[case]}
            for case in suite.cases
            if case in converted.outputs
        ],
    }
    raw = dumps(content)
    graded = grade_results(read_results(raw).results)
    if lacking := Counter(suite.cases[unit.case].tags.get("category", "cases") for unit in graded.missing):
        notes.append(f"No results for: {', '.join(f'{name} ({count})' for name, count in lacking.items())}.")
    recorded = graded.results.settings
    decoding = f"sampling at temperature {recorded.temperature:g}" if recorded.sampled else "greedy decoding"
    notes.append(
        f"The files do not say how outputs were decoded. Recorded: {decoding}, {recorded.max_new_tokens} tokens."
    )
    return Imported(raw, graded, notes)


def _run_folder(path: Path, top: Path, importer: Importer) -> Path:
    folder = path.parent
    while folder.name in importer.subfolders and folder != top and top in folder.parents:
        folder = folder.parent
    return folder


def _importers() -> list[Importer]:
    named = {}
    for name in suites.names():
        with suppress(InputError):  # A suite that was registered in this process has no factory.
            named[name] = getattr(suites.factory(name), "importer", None)
    return [resolve_name(place) for place in dict.fromkeys(named.values()) if place]
