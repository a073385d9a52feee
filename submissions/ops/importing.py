"""`python -m submissions import`: a folder of another harness's results becomes rows, one for each model."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from submissions.intake import admission
from submissions.intake.admission import Accepted
from submissions.settings import ServiceSettings
from submissions.store import open_store, read_only_reason
from submissions.store.records import LOCAL
from submissions.store.table import StoreTable
from tooluse1.core.errors import InputError
from tooluse1.core.secrets import mask
from tooluse1.core.text import printable
from tooluse1.results.importing import ForeignRun, find_runs, import_run

_ADDRESS = re.compile(r"https?://[^\s/@]+(?:/\S{0,500})?")


def import_folder(
    folder: Annotated[Path, typer.Argument(help="Holds a result folder for each model, named after it.")],
    source: Annotated[
        str, typer.Option(metavar="URL", help="Where they are published. {folder} stands for each model's path.")
    ],
) -> None:
    """Add a self-reported row for each model of another harness's results. Repeating it changes nothing."""
    if not _ADDRESS.fullmatch(source) or mask(source) != source or not source.isprintable():
        raise InputError("invalid_source", "--source is linked in public. Give an http(s) address without credentials.")
    folder = folder.expanduser().resolve()
    runs, settings = find_runs(folder), ServiceSettings.from_env()
    if reason := read_only_reason(settings.store):
        raise InputError("read_only", reason)
    table = StoreTable.open(open_store(settings.store, settings, waits_out_limits=True), seed=settings.seed_results)
    added = refused = 0
    for run in runs:
        path = run.folder.relative_to(folder).as_posix() if run.folder.is_relative_to(folder) else "."
        try:
            accepted, notes = add_run(table, settings, run, source.replace("{folder}", quote(path)))
        except InputError as error:
            refused += 1
            lines = [f"{path}: left out. {error.message}"]
        else:
            added += accepted.created
            row, state = accepted.row, "added" if accepted.created else "already held"
            lines = [f"{path}: {state} as {row.id}, {row.model} on {row.suite}, {row.score:.1%}", *notes]
        print(printable("\n  ".join(lines)), flush=True)
    print(f"Runs: {len(runs)}. Added: {added}. Left out: {refused}.")
    raise typer.Exit(1 if refused else 0)


def add_run(table: StoreTable, settings: ServiceSettings, run: ForeignRun, source: str) -> tuple[Accepted, list[str]]:
    """Publish one run, and return its row with the importer's notes."""
    imported = import_run(run, model_id(run.folder.name))
    candidate = admission.validate(imported.raw, settings.limits, table)
    candidate = replace(candidate, extra=candidate.extra | {"source": source})
    message = f"Import {candidate.columns['id']}"
    return table.update(message, lambda edit: admission.publish(table, edit, candidate, LOCAL)), imported.notes


def model_id(folder: str) -> str:
    """Harnesses write a Hub id's slash as an underscore, and mark native runs with -FC, which a row's mode says.

    >>> model_id("Qwen_Qwen3-8B-FC"), model_id("gpt-4o-2024-11-20")
    ('Qwen/Qwen3-8B', 'gpt-4o-2024-11-20')
    """
    return folder.removesuffix("-FC").replace("_", "/", 1)
