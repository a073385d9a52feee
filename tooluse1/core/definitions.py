"""The digest of a suite's definition, which a results file may carry."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def snapshot_of(definition: Mapping[str, Any]) -> bytes:
    """Keys are sorted, so that a file still fits its digest after a tool such as `jq -S` has rewritten it."""
    return json.dumps(definition, sort_keys=True, separators=(",", ":")).encode()


def digest_of(definition: Mapping[str, Any]) -> str:
    return f"sha256:{hashlib.sha256(snapshot_of(definition)).hexdigest()}"
