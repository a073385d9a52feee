"""Native tool calling: the tools go to the model's chat template or to its server, as in a deployment."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import served, thinking
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.extraction import Extraction, extract_unparsed
from tooluse1.calls.formats.prompted import FORMATS
from tooluse1.calls.tool import Tool, Toolbox, toolbox
from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.core.suite import NATIVE, PlayOptions
from tooluse1.core.text import well_formed


class NativeFormat(CallFormat):
    """Tools as a request's `tools`, and earlier calls and results as `tool_calls` and `tool` messages.

    A call in any syntax but the model's own, or one that a server left in the text, reaches no application, so it is
    `malformed`. An output that holds a whole call and a broken one has both `calls` and `malformed`.

    Args:
        syntax: The `CallSyntax` of a local model. Without one, outputs hold the calls that a server parsed.
    """

    name = NATIVE

    def __init__(self, syntax: Any = None) -> None:
        self._syntax = syntax

    def request(self, messages: Sequence[Message], tools: Sequence[Tool], max_new_tokens: int) -> ChatRequest:
        return ChatRequest(list(messages), max_new_tokens, tools=[tool.to_openai() for tool in tools])

    def exchange(self, calls: Sequence[Call], results: Sequence[str], position: int) -> list[Message]:
        entries = [_entry(call, position + index) for index, call in enumerate(calls)]
        answers = [
            {"role": "tool", "tool_call_id": entry["id"], "content": result}
            for entry, result in zip(entries, results, strict=True)
        ]
        return [{"role": "assistant", "content": None, "tool_calls": entries}, *answers]

    def render_call(self, call: Call) -> str:
        return self.render_calls([call])

    def render_calls(self, calls: Sequence[Call]) -> str:
        """One output that makes all of these calls, as a server gives it."""
        return served.join("", [_entry(call, index) for index, call in enumerate(calls)])

    def parse(self, text: str, tools: Toolbox | Iterable[Any] = ()) -> Extraction:
        if self._syntax is not None:
            return self._syntax.parse(text, tools)
        text, entries = served.split(text)
        if not entries:
            return extract_unparsed(text, toolbox(tools))
        attempts = [_read_entry(entry) for entry in entries]
        calls = [
            Call(name, arguments, entry)
            for (name, arguments), entry in zip(attempts, entries, strict=True)
            if arguments is not None
        ]
        return Extraction(calls, len(calls) < len(entries), thinking.strip(text), [], NATIVE, attempts)


def call_format(protocol: str, options: PlayOptions) -> CallFormat:
    """The format of one episode: a prompted one by its name, or the native one of the run's model."""
    return FORMATS[protocol] if protocol != NATIVE else NativeFormat(options.call_syntax)


def _entry(call: Call, position: int) -> dict[str, Any]:
    sent = call.served or {}
    # Some chat templates take only an id of nine letters and digits.
    call_id = sent["id"] if sent.get("id") and isinstance(sent["id"], str) else f"call{position:05d}"
    function = {"name": call.name, "arguments": well_formed(json.dumps(dict(call.arguments), ensure_ascii=False))}
    more = {key: value for key, value in sent.items() if key != "index"}
    return more | {"id": call_id, "type": "function", "function": function}


def _read_entry(entry: Any) -> tuple[str, dict[str, Any] | None]:
    """A served call's name and arguments, with None for arguments that are no JSON object."""
    function = entry.get("function") if isinstance(entry, Mapping) else None
    name = function.get("name") if isinstance(function, Mapping) else None
    if function is None or not isinstance(name, str) or not name:
        return "", None
    arguments = function.get("arguments")
    if arguments is None or isinstance(arguments, str):
        try:
            arguments = json.loads((arguments or "").strip() or "{}")
        except (ValueError, RecursionError):
            return name, None
    return name, arguments if isinstance(arguments, dict) else None
