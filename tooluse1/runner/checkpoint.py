"""The checkpoint: a header line, then one line per reply, so that a kill loses only the requests in flight."""

import json
import os
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel

from tooluse1.core.backend import Reply
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import InputError
from tooluse1.core.files import write_atomically
from tooluse1.core.scoring import Unit
from tooluse1.results.schema import CHECKPOINT_FORMAT
from tooluse1.runner.state import Header, State

_SYNC_SECONDS = 5.0


class _Entry(BaseModel):
    case: str
    protocol: str
    speaker: Speaker
    reply: Reply
    seconds: float
    observed: dict[str, Any] = {}
    turn: int | None = None
    """How many replies of this speaker come before it. Earlier releases did not write it."""


def path_for(output: Path) -> Path:
    return output.with_name(f"{output.name}.checkpoint")


def load(path: Path) -> State:
    first, *lines = path.read_bytes().split(b"\n")
    try:
        head = json.loads(first)
        if head["format"] != CHECKPOINT_FORMAT:
            raise InputError("newer_format", f"{path} was written by another version. Upgrade tooluse1 to resume it.")
        state = State(Header.model_validate(head))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(
            "damaged_checkpoint", f"{path} is not a checkpoint. Delete it, or choose another --output."
        ) from None
    seen, rewritten_at = set(), round(state.header.timings.seconds, 3)
    # What follows the last line break is empty, or was torn by a kill.
    for number, line in enumerate(lines[:-1], 2):
        if line == first:
            continue
        try:
            entry = _Entry.model_validate_json(line)
        except ValueError:
            if not any(later.strip(b"\0 \r") for later in lines[number - 1 :]):
                break
            raise InputError(
                "damaged_checkpoint",
                f"Line {number} of {path} is damaged. Delete it and the lines after it, then resume.",
            ) from None
        replies = state.replies[Unit(entry.case, entry.protocol)][entry.speaker]
        # A sync tool or a merge may repeat lines. Lines that a resume wrote anew share a time, so may well be equal.
        if (line in seen and entry.seconds != rewritten_at) if entry.turn is None else entry.turn < len(replies):
            continue
        seen.add(line)
        replies.append(entry.reply)
        state.header.observed |= entry.observed
        state.header.timings.seconds = entry.seconds
    return state


class Journal:
    """Appends replies to a checkpoint. It starts by writing all of `state` anew, which drops a torn line."""

    def __init__(self, path: Path, state: State) -> None:
        self._header = state.header
        self._turns: Counter[tuple[Unit, Speaker]] = Counter()
        lines = [_line({"format": CHECKPOINT_FORMAT, **state.header.model_dump()})]
        for unit, turns in state.replies.items():
            lines += [self._entry(unit, speaker, reply) for speaker, replies in turns.items() for reply in replies]
        write_atomically(path, b"".join(lines))
        self._file: BinaryIO = path.open("ab")
        self._synced = time.monotonic()

    def append(self, unit: Unit, speaker: Speaker, reply: Reply) -> None:
        self._file.write(self._entry(unit, speaker, reply))
        # Flushing survives a kill. Syncing survives a power cut too, but is too slow to do for every reply.
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def close(self) -> None:
        self._file.close()

    def _entry(self, unit: Unit, speaker: Speaker, reply: Reply) -> bytes:
        fields = {key: value for key, value in asdict(reply).items() if value is not None or key == "text"}
        entry = unit._asdict() | {
            "speaker": speaker,
            "turn": self._turns[unit, speaker],
            "reply": fields,
            "seconds": round(self._header.timings.seconds, 3),
        }
        self._turns[unit, speaker] += 1
        return _line(entry | ({"observed": self._header.observed} if self._header.observed else {}))


def _line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"
