"""Brings a run that an earlier release began up to date, so that it can be resumed."""

from typing import Any

from tooluse1.core.episodes import Speaker
from tooluse1.runner.state import State

_RECORDED_LATER = ("quantization", "native_tools_supported")
"""Facts about a checkpoint, which is compared anyway."""
_PADDED_BATCH = 8
"""The batch size that was recorded when `auto` fell back on padded batches and none was asked for."""


def catch_up(state: State, settings: dict[str, Any]) -> int:
    """Take over from `settings` what only the release decides. Returns how many evaluations have to be run again."""
    before = state.header.settings
    repeated = _catch_up(state, "model", before, settings)
    if isinstance(user := before.get("user_settings"), dict):
        repeated += _catch_up(state, "user", user, settings.get("user_settings", {}))
    return repeated


def _catch_up(state: State, speaker: Speaker, before: dict[str, Any], now: dict[str, Any]) -> int:
    if "stop_token_ids" not in before or "stop_token_ids" not in now:  # Only local weights have them.
        return 0
    before |= {key: now[key] for key in _RECORDED_LATER if key in now and key not in before}
    _take_over_engine(before, now)
    old, new = before["stop_token_ids"], now["stop_token_ids"]
    if not (isinstance(old, list) and all(token in new for token in old)):
        return 0
    before["stop_token_ids"], added = new, set(new) - set(old)
    # A reply that holds none of the new stop tokens is just what this release would have written.
    overran = [
        unit
        for unit, turns in state.replies.items()
        if any(added.intersection(reply.token_ids or ()) for reply in turns[speaker])
    ]
    for unit in overran:
        del state.replies[unit]
    return len(overran)


def _take_over_engine(before: dict[str, Any], now: dict[str, Any]) -> None:
    """Which engine `auto` picks is the release's choice, and each gives the same tokens."""
    if not all(settings.get("engine") != "padded" or "engine_note" in settings for settings in (before, now)):
        return
    if (before.get("engine"), before.get("batch_size"), now.get("batch_size")) == ("padded", _PADDED_BATCH, "auto"):
        before["batch_size"] = "auto"
    for key in ("engine", "engine_note"):
        before.pop(key, None)
        if key in now:
            before[key] = now[key]
