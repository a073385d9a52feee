"""The prompts of a native local run as its model saw them, for readers of the file. No verdict rests on them.

Cases share most of a prompt, so `prompt_frames` keeps each distinct text before and after the last message once.
"""

import hashlib
import json
from collections.abc import Callable, Iterable

from tooluse1.core.episodes import ChatRequest
from tooluse1.results.schema import Results

MAX_CHARACTERS = 200_000
"""For all frames of a file together. The prompts that do not fit are left out."""


def prompt_frames(requests: Iterable[ChatRequest], render: Callable[[ChatRequest], str]) -> dict[str, list[str]]:
    frames: dict[str, list[str]] = {}
    size = 0
    for request in requests:
        if (key := _key(request)) in frames or not (last := request.messages[-1].get("content")):
            continue
        before, found, after = render(request).rpartition(last)
        size += len(before) + len(after)
        if size > MAX_CHARACTERS:
            break
        if found:
            frames[key] = [before, after]
    return frames


def rendered_prompt(results: Results, request: ChatRequest) -> str | None:
    """The prompt of this request as the file says that the model saw it, if the file says."""
    frames = getattr(results, "prompt_frames", None)
    match frames.get(_key(request)) if isinstance(frames, dict) else None:
        case [str(before), str(after)]:
            return f"{before}{request.messages[-1]['content']}{after}"
    return None


def _key(request: ChatRequest) -> str:
    shared = [request.messages[:-1], request.messages[-1]["role"], request.tools]
    return hashlib.sha256(json.dumps(shared, sort_keys=True, default=str).encode()).hexdigest()[:16]
