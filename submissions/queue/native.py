"""The second half of a request: the same weights, given the tools through their chat template."""

import json
import time

from submissions.store.layout import id_of
from submissions.store.records import Event, Request
from submissions.store.table import StoreSnapshot
from submissions.suite_info import declared


def is_due(snapshot: StoreSnapshot, prompted: Request, supported: bool) -> bool:
    """Whether a prompted request still lacks its native run. `supported` says whether the template takes tools."""
    if prompted.native or not supported or not declared(prompted.suite).native_protocol:
        return False
    held = snapshot.requests.get(_id(prompted))
    return held is None or snapshot.may_run_again(held)


def request_for(snapshot: StoreSnapshot, prompted: Request, dtype: str | None, event: Event) -> Request:
    """The native run of a prompted request, in the `dtype` that it came to, so that only the mode differs."""
    held = snapshot.requests.get(_id(prompted))
    kept = {"model", "revision", "suite", "digest", "files", "parameters", "license", "submitter", "weight_bytes"}
    return Request(
        id=_id(prompted),
        **prompted.model_dump(include=kept | {"quantization", "stored_dtype", "template_names_tools"}),
        dtype=dtype or prompted.dtype,
        native=True,
        flags=["--native-tools"],
        submitted_at=time.time(),
        # Ahead of its submitter's later requests, while the weights are still in the cache.
        queued_at=prompted.queued_at if held is None else time.time(),
        history=[*(held.history if held else []), event],
    )


def _id(prompted: Request) -> str:
    return id_of(json.dumps(["native", prompted.id]).encode())
