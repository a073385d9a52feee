"""Validating the evidence of a replay, and setting a row's trust from it."""

import json
import math
import time
from typing import Any

from submissions.store.records import Event, Request, Row, Trust
from tooluse1.core.errors import InputError

MAX_DIVERGENCES = 50


def validate(data: bytes, request: Request) -> dict[str, Any]:
    """Parse the evidence that `tooluse1 verify` wrote, and refuse it unless it is about the requested weights."""
    try:
        evidence = json.loads(data, parse_constant=lambda _: None, parse_float=_finite)
        sound = (
            evidence["verdict"] in ("match", "mismatch", "inconclusive")
            and isinstance(evidence["reason"], str)
            and isinstance(evidence["divergences"], list)
            and isinstance(evidence["uploaded_user_turns"], bool)
        )
        if sound and evidence["verdict"] != "inconclusive":
            about = evidence["model"].casefold(), evidence["revision"]
            sound = about == (request.model.casefold(), request.revision) and evidence["records"] > 0
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        sound = False
    if not sound:
        raise InputError("invalid_result", "It is not the evidence of a replay against this model and commit.")
    return evidence | {"divergences": evidence["divergences"][:MAX_DIVERGENCES]}


def attach(row: Row, request: Request, evidence: dict[str, Any]) -> Row:
    """The row with this evidence, the trust label that follows from it, and an event in its history."""
    verdict, reason = evidence["verdict"], evidence["reason"]
    trust: Trust = "self-reported"
    if verdict == "match" and evidence["uploaded_user_turns"]:
        reason += " The simulated user's turns were uploaded too and cannot be checked, so the row stays self-reported."
    elif verdict == "match":
        trust = "replayed"
    elif verdict == "mismatch" and _names_commit(row, request.revision):
        trust = "disputed"
    elif verdict == "mismatch":
        verdict = "inconclusive"
        reason += " The file names no commit, and the repo may have changed since, so the row stays self-reported."
    # Our own worker may have produced the very same file meanwhile, and that says more than any replay.
    if row.trust == "evaluated":
        trust = row.trust
    kind = trust if trust in ("replayed", "disputed") else "replay_inconclusive"
    event = Event(at=time.time(), kind=kind, note=reason, details={"request": request.id})
    replay = evidence | {"state": "done", "verdict": verdict, "reason": reason, "request": request.id}
    replay |= {"quantization": request.quantization} if request.quantization else {}
    return row.replace(trust=trust, replay=replay, history=[*row.history, event])


def _names_commit(row: Row, commit: str) -> bool:
    return row.revision is not None and len(row.revision) >= 7 and commit.startswith(row.revision.lower())


def _finite(text: str) -> float | None:
    """A row is strict JSON, which has no infinity."""
    return value if math.isfinite(value := float(text)) else None
