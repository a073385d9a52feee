"""The prompted formats `json`, `xml` and `plain`, in which the system prompt lists the tools and shows the syntax.

Tools are listed as plain lines and the syntax is shown on a made-up tool with real values: small models echo JSON
schemas and copy placeholders, which would measure the prompt rather than the model.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.extraction import Extraction, extract
from tooluse1.calls.tool import Parameter, Tool, Toolbox, toolbox
from tooluse1.core.episodes import ChatRequest, Message

_EXAMPLE = Call("book_table", {"restaurant": "Old Mill", "guests": 4})
_PLAIN_KEYWORDS = {"type", "description", "title"}


class PromptedFormat(CallFormat):
    """Every prompted format parses all three syntaxes, and the extraction's `syntax` says which one was written."""

    description: str
    """What a call is, to complete "reply with"."""

    def instructions(self) -> str:
        """How to write a call, with an example."""
        return (
            f"To call a tool, reply with {self.description}, and nothing else. For example, if there were a tool named "
            f"{_EXAMPLE.name}, a call to it would be:\n{self.render_call(_EXAMPLE)}"
        )

    def render_tools(self, tools: Iterable[Tool]) -> str:
        """One line for each tool."""
        return "\n".join(
            f"- {tool.name}: {tool.description} Arguments: "
            f"{'; '.join(_describe(tool, parameter) for parameter in tool.parameters) or 'none'}.{_shared_parts(tool)}"
            for tool in tools
        )

    def render_result(self, name: str, result: str) -> Message:
        """A tool's result as a user turn, since many chat templates have no `tool` role."""
        return {"role": "user", "content": f"Tool result from {name}: {result}"}

    def request(self, messages: Sequence[Message], tools: Sequence[Tool], max_new_tokens: int) -> ChatRequest:
        own = list(messages[:1]) if messages and messages[0]["role"] == "system" else []
        parts = [*(message["content"] for message in own), self.instructions(), f"Tools:\n{self.render_tools(tools)}"]
        return ChatRequest([{"role": "system", "content": "\n\n".join(parts)}, *messages[len(own) :]], max_new_tokens)

    def exchange(self, calls: Sequence[Call], results: Sequence[str], position: int) -> list[Message]:
        answers = (self.render_result(call.name, result) for call, result in zip(calls, results, strict=True))
        return [
            {"role": "assistant", "content": "\n".join(map(self.render_call, calls))},
            {"role": "user", "content": "\n".join(answer["content"] for answer in answers)},
        ]

    def parse(self, text: str, tools: Toolbox | Iterable[Any] = ()) -> Extraction:
        return extract(text, toolbox(tools))


class JsonFormat(PromptedFormat):
    name = "json"
    description = "one JSON object with the tool's name and its arguments"

    def render_call(self, call: Call) -> str:
        return json.dumps({"name": call.name, "arguments": dict(call.arguments)}, ensure_ascii=False)


class XmlFormat(PromptedFormat):
    name = "xml"
    description = "one tool_call block with the tool's name and one parameter tag per argument"

    def render_call(self, call: Call) -> str:
        parameters = "".join(f"<parameter={key}>{value}</parameter>" for key, value in call.arguments.items())
        return f"<tool_call><function={call.name}>{parameters}</function></tool_call>"


class PlainFormat(PromptedFormat):
    name = "plain"
    description = "one line with the word TOOL, the tool's name and its arguments"

    def render_call(self, call: Call) -> str:
        return " | ".join([f"TOOL {call.name}", *(f"{key}={value}" for key, value in call.arguments.items())])


FORMATS: Mapping[str, PromptedFormat] = {form.name: form for form in (JsonFormat(), XmlFormat(), PlainFormat())}


def _shared_parts(tool: Tool) -> str:
    """What the arguments' `$ref`s point to."""
    parts = {key: tool.schema[key] for key in ("$defs", "definitions") if key in (tool.given_schema or ())}
    return f" {json.dumps(parts, ensure_ascii=False)}" if parts else ""


def _describe(tool: Tool, parameter: Parameter) -> str:
    facts = [f"{'' if parameter.required else 'optional '}{parameter.type}", parameter.description]
    schema = tool.schema["properties"][parameter.name]
    # What a type and a sentence cannot say, such as an enum or a nested object, follows as JSON Schema.
    if isinstance(schema, Mapping) and (more := {key: schema[key] for key in schema if key not in _PLAIN_KEYWORDS}):
        facts.append(json.dumps(more, ensure_ascii=False))
    return f"{parameter.name} ({', '.join(filter(None, facts))})"
