"""The dataset's `eval.yaml`, which declares the tasks that model cards' `.eval_results` entries refer to."""

from typing import Any

import yaml

from submissions.suite_info import declared
from tooluse1 import suites

PATH = "eval.yaml"

_ABOUT = {
    "name": "ToolUse.1",
    "description": "How well language models call tools. Every score is recomputed from raw outputs.",
    "evaluation_framework": "tooluse1",
}


def updated(held: bytes | None) -> bytes | None:
    """The file with a task for each ranking, keeping whatever the operator wrote. None if there is nothing to add."""
    try:
        found: Any = yaml.safe_load(held or b"") or {}
        tasks = list(found.get("tasks") or ())
        listed = {task["id"] for task in tasks}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        return None  # Not a file that we wrote, so not ours to replace.
    for name in suites.BUILT_IN:
        ids = [name, f"{name}-native"] if declared(name).native_protocol else [name]
        tasks += [{"id": task} for task in ids if task not in listed]
    wanted = _ABOUT | found | {"tasks": tasks}
    return None if wanted == found else yaml.safe_dump(wanted, sort_keys=False, allow_unicode=True).encode()
