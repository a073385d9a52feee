"""The dataset card, which is what lets `datasets.load_dataset(store, suite)` read the table."""

import hashlib
import re
from collections.abc import Mapping
from typing import get_args

import yaml

from submissions.store.records import JSON_COLUMNS, Row
from tooluse1 import suites

_FRONT_MATTER = re.compile(r"---\r?\n(.*?)\r?\n---\r?\n", re.DOTALL)
_LOADER, _DUMPER = getattr(yaml, "CSafeLoader", yaml.SafeLoader), getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_BODY = """
# ToolUse.1 results

Every submission to a ToolUse.1 leaderboard, with the raw outputs that its score is derived from.

```python
datasets.load_dataset(store, "tooluse1", split="train")  # one config per suite
```

| Path | Holds |
|---|---|
| `results/<suite>/<a>.jsonl` | one row per submission; times are Unix seconds, and nested values are JSON text |
| `raw/<suite>/<aa>/<id>.json` | the file as received; its id is the start of its SHA-256 |
| `corpora/` | each version of a suite's cases that a row refers to |
| `requests/` | the queue |

`python -m submissions audit` recomputes every row from its raw file.
"""


def features() -> list[dict[str, str]]:
    """A row's column types. `datasets` would guess them from the first shard's nulls, and fail on the next."""
    declared = []
    for name, field in Row.model_fields.items():
        kinds = () if name in JSON_COLUMNS else (field.annotation, *get_args(field.annotation))
        declared.append({"name": name, "dtype": "float64" if float in kinds else "int64" if int in kinds else "string"})
    return declared


def render(existing: bytes | None = None, changed: Mapping[str, bytes] | None = None) -> bytes:
    """The card with a config for each suite. Whatever an operator added to `existing` is kept.

    `datasets` caches a folder's table under a hash of the card, and would go on serving old rows. So the description
    of each suite in `changed` gets a new stamp, made from the bytes given for it.
    """
    front, body = {"pretty_name": "ToolUse.1 results"}, _BODY
    if existing is not None:
        try:
            text = existing.decode("utf-8-sig")
            found = _FRONT_MATTER.match(text)
            front, body = (yaml.load(found[1], _LOADER), text[found.end() :]) if found else (front, text)
            return _render(front, body, changed or {})
        except (ValueError, TypeError, LookupError, AttributeError, yaml.YAMLError):
            return existing  # Damaged by hand: the audit reports it, and it must not stop a submission.
    return _render(front, body, changed or {})


def has_stamp(card: bytes | None, suite: str) -> bool:
    """Whether the card has been rendered since the suite got its first row."""
    return card is not None and f"Submissions to {suite}, as of".encode() in card


def _render(front: dict, body: str, changed: Mapping[str, bytes]) -> bytes:
    configs = {config["config_name"]: config for config in front.get("configs", [])}
    infos = {info["config_name"]: info for info in front.get("dataset_info", [])}
    for name in (*suites.names(), *changed):
        files = [{"split": "train", "path": f"results/{name}/*.jsonl"}]
        default = {"default": True} if name == suites.DEFAULT else {}
        configs.setdefault(name, {"config_name": name, "data_files": files} | default)
        infos.setdefault(name, {"config_name": name, "features": features()})
    for name, data in changed.items():
        stamp = hashlib.sha256(configs[name].get("description", "").encode() + data).hexdigest()[:16]
        configs[name]["description"] = f"Submissions to {name}, as of change {stamp}"
    # `datasets` loads no config at all unless the first has files.
    ordered = sorted(configs.values(), key=lambda config: "description" not in config)
    front = front | {"configs": ordered, "dataset_info": list(infos.values())}
    return f"---\n{yaml.dump(front, Dumper=_DUMPER, sort_keys=False, allow_unicode=True)}---\n{body}".encode()
