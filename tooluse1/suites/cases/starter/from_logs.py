"""Cases from an agent log: one for each user's turn, expecting what the agent did. A person has to review them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooluse1.calls import Call
from tooluse1.matching import logs
from tooluse1.matching.shapes import as_calls, is_message, role_of
from tooluse1.suites.cases import values
from tooluse1.suites.cases.starter.drafts import literal

TAGS = {"status": "review"}
NO_REQUEST = "TODO: the log does not say what the user asked."

_REQUEST_KEYS = ("user", "prompt", "input", "query", "question", "task")
_RESULT_TYPES = ("tool_result", "function_call_output", "tool-result", "tool_call_response")
_TOOL_ROLES = ("tool", "function", "observation", "function_response", "ipython")
_CONTENT_KEYS = ("content", "parts", "value")
_PART_KEYS = {"type", "text", "functionCall", "functionResponse", "toolUse", "toolResult", "json"}
_ID_KEYS = ("tool_call_id", "toolCallId", "toolUseId", "tool_use_id", "call_id", "id")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


@dataclass(slots=True)
class _Step:
    """One turn of the agent."""

    said: str = ""
    calls: list[Call] = field(default_factory=list)
    ids: list[Any] = field(default_factory=list)
    results: dict[int, str] = field(default_factory=dict)
    """By the index of the call."""

    def answer(self, call_id: Any, content: str) -> None:
        waiting = [index for index in range(len(self.calls)) if index not in self.results]
        if waiting:
            self.results[next((index for index in waiting if self.ids[index] == call_id), waiting[0])] = content


@dataclass(slots=True)
class _Turn:
    user: str
    steps: list[_Step] = field(default_factory=list)


class Log:
    """A log in any form that `tooluse1 match` reads."""

    def __init__(self, path: Path) -> None:
        self._calls = [call for case in logs.read_log(path) for call in case.calls]
        self._entries = logs.read_entries(path)

    def tools(self) -> list[Any]:
        """The tools that the log's requests list, or else a guess from its calls."""
        listed = [entry.get("tools") for _, entry in self._entries if isinstance(entry, dict)]
        given = [tool for tools in listed if isinstance(tools, list) for tool in tools if isinstance(tool, dict)]
        if given:
            return list({str(_inner(tool).get("name")): tool for tool in given}.values())
        seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for name, arguments in self._calls:
            kinds = seen[name]
            for key, value in arguments.items():
                kinds[key].add(_TYPES.get(type(value), "null"))
        return [
            {"name": name, "parameters": {"type": "object", "properties": {k: _typed(v) for k, v in kinds.items()}}}
            for name, kinds in seen.items()
        ]

    def cases(self) -> Iterator[dict[str, Any]]:
        for number, (name, entry) in enumerate(self._entries, 1):
            system, turns = _conversation(entry)
            history: list[dict[str, Any]] = []
            for index, turn in enumerate(turns, 1):
                if turn.steps or len(turns) == 1:
                    case_id = (name or f"log-{number}")[:190] + (f"-{index}" if len(turns) > 1 else "")
                    context = {"system": system, "messages": list(history)}
                    yield {"id": case_id, **{k: v for k, v in context.items() if v}, "user": turn.user} | _expecting(
                        turn
                    )
                history += _messages(turn)


def _typed(kinds: set[str]) -> dict[str, str]:
    return {"type": next(iter(kinds))} if len(kinds) == 1 and "null" not in kinds else {}


def _inner(item: Mapping[str, Any]) -> Mapping[str, Any]:
    return item["function"] if isinstance(item.get("function"), dict) else item


def _text(content: Any) -> str:
    """A message's words, or a tool's result."""
    if isinstance(content, list) and content and all(isinstance(p, dict) and _PART_KEYS & p.keys() for p in content):
        said = (
            part.get("content") if part.get("type") == "text" and "text" not in part else _first(part, ("text", "json"))
            for part in content
        )
        return "\n".join(_text(words) for words in said if words is not None)
    if isinstance(content, dict) and content.keys() == {"type", "value"}:  # Vercel's wrapping of a result.
        return _text(content["value"])
    return content if isinstance(content, str) else "" if content is None else json.dumps(content, ensure_ascii=False)


def _first(item: Any, keys: Sequence[str]) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None) if isinstance(item, dict) else None


def _message(item: Any) -> Mapping[str, Any]:
    """The message in an item, which may be a whole completion. Empty for a loose call."""
    message = item if isinstance(item, dict) and is_message(item) else {}
    if isinstance(message.get("response"), dict):
        message = message["response"]
    if isinstance(message.get("data"), dict):  # LangChain's stored messages.
        message = {"type": message.get("type"), **message["data"]}
    return message["choices"][0]["message"] if message.get("choices") else message


def _conversation(entry: Any) -> tuple[str, list[_Turn]]:
    system, asked = _text(_first(entry, ("system", "instructions"))), _first(entry, _REQUEST_KEYS)
    turns = [_Turn(asked if asked and isinstance(asked, str) else NO_REQUEST)]
    for item in logs.items_of(entry):
        steps, message, calls = turns[-1].steps, _message(item), as_calls([item])
        role, content = role_of(message), _first(message, _CONTENT_KEYS)
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
        answers = [part for part in (message, *blocks) if part.get("type") in _RESULT_TYPES]
        answers += filter(None, (_first(block, ("functionResponse", "toolResult")) for block in blocks))
        for answer in answers or [message] * (role in _TOOL_ROLES):
            if steps:
                steps[-1].answer(
                    _first(answer, _ID_KEYS), _text(_first(answer, (*_CONTENT_KEYS, "output", "response", "result")))
                )
        if role in ("system", "developer"):
            system = "\n\n".join(filter(None, [system, _text(content)]))
        elif role in ("user", "human"):
            if _text(content):
                opening = len(turns) == 1 and not steps and turns[0].user in (asked, NO_REQUEST)
                turns = [*([] if opening else turns), _Turn(_text(content))]
        elif calls or (role and role not in _TOOL_ROLES):
            if not steps or steps[-1].results:
                steps.append(_Step())
            written = message.get("tool_calls") or [block for block in blocks if "name" in block] or [item]
            # Where the text is the call, it is not something said.
            in_text = bool(calls) and isinstance(content, str) and not message.get("tool_calls")
            steps[-1].said += "" if in_text else _text(content)
            steps[-1].calls += calls
            ids = [_first(one, _ID_KEYS) for one in written]
            steps[-1].ids += ids if len(ids) == len(calls) else [None] * len(calls)
    return system, turns


def _messages(turn: _Turn) -> Iterator[dict[str, Any]]:
    yield {"role": "user", "content": turn.user}
    for step in turn.steps:
        calls = [{"function": {"name": name, "arguments": dict(arguments)}} for name, arguments in step.calls]
        yield {"role": "assistant"} | {k: v for k, v in {"content": step.said, "tool_calls": calls}.items() if v}
        yield from ({"role": "tool", "content": step.results.get(index, "")} for index in range(len(calls)))


def _expecting(turn: _Turn) -> dict[str, Any]:
    steps = [step for step in turn.steps if step.calls]
    calls = [
        {"name": name} | ({"arguments": literal(arguments)} if arguments else {})
        for step in steps
        for name, arguments in step.calls
    ]
    if len(steps) < 2:
        asks = not calls and bool(turn.steps) and turn.steps[-1].said.rstrip().endswith("?")
        return {"tags": TAGS, "expect": {"calls": calls} | ({"asks": True} if asks else {})}
    answered = defaultdict(list)
    for step in steps:
        for index, content in sorted(step.results.items()):
            answered[step.calls[index].name].append((step.calls[index].arguments, content))
    ordered = {"ordered": True} if all(len(step.calls) == 1 for step in steps) else {}
    results = {name: _mock(pairs) for name, pairs in answered.items()}
    return {"tags": TAGS, "results": results, "expect": {"calls": calls, **ordered}}


def _mock(answered: Sequence[tuple[Mapping[str, Any], str]]) -> Any:
    """By arguments where they tell the calls apart, so that another order gets the same answers."""
    if len(answered) == 1:
        return answered[0][1]
    rules = [{"arguments": literal(arguments), "result": content} for arguments, content in answered]
    clash = any(values.holds_all(literal(a), b) for i, (a, _) in enumerate(answered) for b, _ in answered[i + 1 :])
    return {"$sequence": [content for _, content in answered]} if clash else {"$when": rules}
