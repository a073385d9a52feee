"""What a model is shown: the messages and tools that upstream builds for an OpenAI-style chat server."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.python_calls import render
from tooluse1.calls.tool import Toolbox, toolbox
from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.suites.bfcl.data import Case, Data, Function

MAX_NEW_TOKENS = 4096

_SYNTAX = {"python": "Python 3", "java": "Java 8 SDK", "javascript": "JavaScript"}
_NAMES = {"java": "Java", "javascript": "JavaScript"}


@dataclass(frozen=True)
class Offer:
    """The functions on offer in one turn. Each form is built when a mode first needs it."""

    functions: list[Function]
    constants: Mapping[str, Any]

    @cached_property
    def system_prompt(self) -> str:
        texts = self.constants["PROMPT_STYLE_TEMPLATES"]["classic"]
        example = self.constants["OUTPUT_FORMAT_MAPPING"]["python"]
        filled = {
            "tool_call_format": texts["tool_call_no_tag"].format(output_format=example, param_types=""),
            "available_tools": texts["available_tools"].format(
                format="json", functions=json.dumps(self.functions, indent=4)
            ),
        }
        return str(self.constants["_PLAINTEXT_SYSTEM_PROMPT_TEMPLATE"].format(**texts | filled))

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        """As OpenAI's `tools`. Names keep their dots, which a backend maps where a server forbids them."""
        types = self.constants["GORILLA_TO_OPENAPI"]
        return [
            {"type": "function", "function": one | {"parameters": _object(one["parameters"], types)}}
            for one in self.functions
        ]

    @cached_property
    def toolbox(self) -> Toolbox:
        return toolbox(self.tools)

    def request(self, messages: Sequence[Message], native: bool) -> ChatRequest:
        return ChatRequest(list(messages), MAX_NEW_TOKENS, tools=self.tools if native else ())


class Prompts:
    def __init__(self, data: Data) -> None:
        self._data = data
        # Hundreds of multi-turn cases offer the same long lists.
        self._offers: dict[tuple[tuple[str, ...], ...], Offer] = {}

    def offer(self, case: Case, turn: int = 0) -> Offer:
        """What is on offer in a turn. A withheld function joins the end of the list in the turn that brings it."""
        if not case.multi_turn:
            return Offer([_hinted(one, case.language) for one in case.row["function"]], self._data.constants)
        missed = case.row.get("missed_function", {})
        withheld = tuple(name for names in missed.values() for name in names)
        arrived = tuple(name for at, names in missed.items() if int(at) <= turn for name in names)
        key = tuple(case.row["involved_classes"]), withheld, arrived
        if key not in self._offers:
            kept = [one for one in self._simulated(case) if one["name"] not in withheld]
            self._offers[key] = Offer(kept + self._named(case, arrived), self._data.constants)
        return self._offers[key]

    def opening(self, case: Case, turn: int, offer: Offer, native: bool) -> list[Message]:
        """The messages that begin a turn."""
        messages: list[Message] = case.row["question"][turn]
        if names := case.row.get("missed_function", {}).get(str(turn)):
            text = self._data.constants["DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_FC"]
            return [{"role": "user", "content": text if native else f"{self._named(case, names)}\n{text}"}]
        if native or turn:
            return messages
        if messages[0]["role"] == "system":
            return [{"role": "system", "content": f"{offer.system_prompt}\n\n{messages[0]['content']}"}, *messages[1:]]
        return [{"role": "system", "content": offer.system_prompt}, *messages]

    def _simulated(self, case: Case) -> list[Function]:
        return [_hinted(one, "python") for name in case.row["involved_classes"] for one in self._data.functions[name]]

    def _named(self, case: Case, names: Sequence[str]) -> list[Function]:
        """Upstream sets withheld functions aside before it adds the note on syntax, so they never get it."""
        known = {one["name"]: one for name in case.row["involved_classes"] for one in self._data.functions[name]}
        return [known[name] for name in dict.fromkeys(names) if name in known]


def results_message(calls: Sequence[Call], results: Sequence[str]) -> Message:
    """How a prompted model is told what its calls returned."""
    told = [
        {"role": "tool", "name": render([call])[1:-1], "content": result}
        for call, result in zip(calls, results, strict=True)
    ]
    return {"role": "user", "content": repr(told)}


def _hinted(function: Function, language: str) -> Function:
    hint = f" Note that the provided function is in {_SYNTAX[language]} syntax."
    hinted = function | {"description": function["description"] + hint}
    if language in _NAMES:
        properties = {key: _as_text(one, language) for key, one in function["parameters"]["properties"].items()}
        hinted["parameters"] = function["parameters"] | {"properties": properties}
    return hinted


def _as_text(schema: Mapping[str, Any], language: str) -> dict[str, Any]:
    """Java and JavaScript arguments are asked for as strings that hold code."""
    schema, kind, name = dict(schema), schema["type"], _NAMES[language]
    if kind == "any":
        note = f" This parameter can be of any type of {name} object in string representation."
    else:
        note = f" This is {name} {kind} type parameter in string representation."
    if kind in ("Array", "ArrayList", "array"):
        note += f" The list elements are of type {schema.pop('items')['type']}; they are not in string representation."
    if kind == "dict" and "properties" in schema:
        note += " The dictionary entries have the following schema; they are not in string representation. "
        note += json.dumps(schema.pop("properties"))
    return schema | {"description": schema["description"] + note, "type": "string"}


def _object(schema: Mapping[str, Any], types: Mapping[str, str]) -> dict[str, Any]:
    properties = {key: _property(one, types) for key, one in schema["properties"].items()}
    return {**schema, "type": "object", "properties": properties}


def _property(given: Mapping[str, Any], types: Mapping[str, str]) -> dict[str, Any]:
    """With JSON Schema's names for types, as deep as upstream renames them."""
    schema = {**given, "type": types.get(given.get("type", ""), "string")}
    if given.get("type") == "float":
        schema |= {"format": "float", "description": schema["description"] + " This is a float type value."}
    if schema["type"] not in ("array", "object"):
        return schema
    if "properties" in schema:
        return _object(schema, types) | {"type": schema["type"]}
    if "items" in schema:
        items = schema["items"] = schema["items"] | {"type": types[schema["items"]["type"]]}
        if items["type"] == "array" and "items" in items:
            items["items"] = items["items"] | {"type": types[items["items"]["type"]]}
        elif items["type"] == "object" and "properties" in items:
            schema["items"] = _object(items, types)
    return schema
