"""Writing a results file: readable at the top, one record a line, and never half written."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tooluse1.core.files import write_atomically
from tooluse1.core.text import well_formed


def dumps(results: Mapping[str, Any]) -> bytes:
    top = {key: value for key, value in results.items() if key != "records"}
    if definition := top.get("suite", {}).get("definition"):
        top["suite"] = {**top["suite"], "definition": None}
    head = json.dumps(top, ensure_ascii=False, indent=1)
    if definition:  # On one line, since indenting would triple it.
        head = head.replace('"definition": null', f'"definition": {json.dumps(definition, ensure_ascii=False)}', 1)
    records = ",\n".join(f"  {json.dumps(record, ensure_ascii=False)}" for record in results["records"])
    opening = head.removesuffix("\n}")
    return well_formed(f'{opening},\n "records": [\n{records}\n ]\n}}\n').encode()


def write_results(path: Path, results: Mapping[str, Any]) -> None:
    write_file(path, dumps(results))


def write_file(path: Path, data: bytes) -> None:
    """Write a results file's bytes, gzipped if the name ends in `.gz`."""
    write_atomically(path, gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
