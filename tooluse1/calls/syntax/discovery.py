"""Finds a model's call syntax in its tokenizer, and accepts it only if awkward calls survive writing and parsing."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ValidationError

from tooluse1.calls.call import Call
from tooluse1.calls.syntax import writers
from tooluse1.calls.syntax.inference import ANSWER, CALLS, IDS, THOUGHT, TYPED_CALL, Samples, call_end, candidates
from tooluse1.calls.syntax.parsing import CallSyntax
from tooluse1.calls.tool import Tool
from tooluse1.core.episodes import Message
from tooluse1.core.errors import InputError

_QUESTION, _DESCRIPTION, _RESULT = "ProbeQuestion", "ProbeDescription", "ProbeResult"
_AWKWARD = (
    Call(
        "shop.orders.find",
        {
            "code": "007",
            "digits": "42",
            "word": "true",
            "note": 'She said "yes", it\'s <b>5 > 3</b> & {more}: [é, 東京]\nsecond line',
            "count": -3,
            "ratio": 0.25,
            "urgent": True,
            "quiet": False,
            "tags": ["a", "b c"],
            "filter": {"range": {"from": 1, "to": 2.5}, "any": [{"open": False}], "name": "x"},
        },
    ),
    Call("ping", {}),
    Call("get-time", {"zone": "Europe/Oslo"}),
)
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def _schema(value: Any) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _TYPES[type(value)], "description": "A value."}
    if isinstance(value, dict):
        properties = {key: _schema(part) for key, part in value.items()}
        schema |= {"properties": properties, "required": list(value), "additionalProperties": False}
    return schema | ({"items": _schema(value[0])} if isinstance(value, list) else {})


_TOOLS = [Tool.from_schema(name, _DESCRIPTION, _schema(given)).to_openai() for name, given in (*CALLS, *_AWKWARD)]


@dataclass(frozen=True, slots=True)
class ToolSupport:
    """How a chat template does tool calling."""

    syntax: CallSyntax
    source: Literal["response_template", "chat template", "table"]
    writer: writers.Writer | None = None
    """Writes earlier calls into a message's text, for a template that drops `tool_calls`."""
    string_arguments: bool = False
    """Whether the template takes a call's arguments as a JSON string."""
    several_calls: bool = True
    """Whether one message may hold several calls."""
    tool_role: bool = True
    needs_tools: bool = False
    """Whether the template fails when `tools` is not given at all."""
    call_end: str | None = None
    """The tag at which a turn of calls ends, if it is not the one that ends an answer."""


class NoNativeToolsError(InputError):
    """`stage` says how far the template got: it does not show the tools, writes no call, or fails the round trip."""

    def __init__(self, code: str, message: str, stage: Literal["tools", "call", "round trip"] = "tools") -> None:
        super().__init__(code, message)
        self.stage = stage


def syntax_for(tokenizer: Any) -> CallSyntax:
    """The syntax in which this tokenizer's model writes native tool calls.

    Args:
        tokenizer: A transformers tokenizer with a chat template.

    Raises:
        InputError: The template ignores `tools`, or its calls cannot be read back.
    """
    return tool_support(tokenizer).syntax


def tool_support(tokenizer: Any) -> ToolSupport:
    """The syntax, with what a backend needs to give the template a conversation that has calls in it."""
    template = _Probe(tokenizer)
    prompt = template.render([], prompt=True)
    if _DESCRIPTION not in prompt and CALLS[0].name not in prompt:
        raise _refusal("tools", "ignores `tools` or fails on them, so the model would never see the tools")
    rendered = template.renders_calls()
    samples = template.samples() if rendered else None
    syntax = _accepted(samples, template.turn, template.several_calls) if samples else None
    source: Any = "chat template"
    writer = _declared_writer(tokenizer)
    if writer and (declared := _learned(writer)):
        # The chat template also shows the padding and the marks around a turn, so where the two agree it says more.
        if syntax is None or not _survives(syntax, writer(CALLS[:1]), CALLS[:1]):
            syntax = declared
        source = "response_template"
    elif not rendered and (writer := writers.from_table(prompt)):
        syntax, source = _learned(writer), "table"
    if syntax is None and rendered:
        raise _refusal("round trip", "writes calls that cannot be read back unchanged, so a score could be wrong")
    if syntax is None:
        raise _refusal("call", "shows the tools but never a call, so its syntax is unknown")
    return ToolSupport(
        syntax,
        source,
        writer=None if rendered else writer,
        string_arguments=template.string_arguments,
        several_calls=template.several_calls or not rendered,
        tool_role=template.shows_results(),
        needs_tools=not template.render([], prompt=True, offer=False),
        call_end=call_end(samples) if samples else None,
    )


def _refusal(stage: Any, fault: str) -> NoNativeToolsError:
    return NoNativeToolsError(
        "no_native_tools",
        f"The model's chat template {fault}. Run it prompted (leave out --native-tools; for your own suite, add "
        "--protocol json), or behind a server that parses its calls (--base-url).",
        stage,
    )


def _declared_writer(tokenizer: Any) -> writers.Writer | None:
    """A writer for the repo's `response_template`, if transformers reads back what it writes."""
    if not (declared := getattr(tokenizer, "response_template", None)):
        return None
    writer = writers.from_response_template(declared)
    try:
        (call,) = tokenizer.parse_response(writer(CALLS[:1]), prefix="")["tool_calls"]
        call = call.get("function", call)
        return writer if CALLS[0] == (call["name"], call["arguments"]) else None
    except Exception:  # the template is the repo's, and may be anything
        return None


def _learned(writer: writers.Writer) -> CallSyntax | None:
    return _accepted(Samples(writer(CALLS), writer([TYPED_CALL])), lambda calls, text="", _="": text + writer(calls))


def _accepted(samples: Samples, write: Callable[..., str], several: bool = True) -> CallSyntax | None:
    turns = [(write([call]), [call]) for call in _AWKWARD] + ([(write(_AWKWARD), list(_AWKWARD))] if several else [])
    turns += [(write(_AWKWARD[:1], *before), [_AWKWARD[0]]) for before in ((ANSWER,), ("", THOUGHT))]
    for fields in candidates(samples):
        try:
            syntax = CallSyntax.model_validate(fields)
        except ValidationError:
            continue
        # Some templates refuse text or thoughts beside a call, and then write nothing.
        if all(_survives(syntax, text, calls) for index, (text, calls) in enumerate(turns) if text or index == 0):
            answer = syntax.parse(_continuation(samples.prompt, samples.answer), _TOOLS)
            if not answer.calls and not answer.malformed and ANSWER in answer.prose:
                return syntax
    return None


def _survives(syntax: CallSyntax, text: str, calls: Sequence[Call]) -> bool:
    found = syntax.parse(text, _TOOLS)
    # As JSON, because Python takes True for 1.
    read, written = (json.dumps([tuple(call) for call in side], sort_keys=True) for side in (found.calls, calls))
    return read == written and not found.malformed


def _continuation(prompt: str, turn: str) -> str:
    """What the model would have to write after `prompt`. A prompt may end with a thought block that a turn lacks."""
    while not turn.startswith(prompt):
        prompt = prompt[: max(prompt.rfind("<"), 0)]
    return turn[len(prompt) :]


class _Probe:
    """Renders made-up conversations with a chat template."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.string_arguments = self.several_calls = False
        self._opening: list[Message] = [{"role": "system", "content": "Help."}, {"role": "user", "content": _QUESTION}]
        if not self.render([], prompt=True):
            del self._opening[0]
        self._prompt = self._tail([], prompt=True)

    def render(self, messages: Sequence[Message], prompt: bool = False, offer: bool = True) -> str:
        try:
            return self._tokenizer.apply_chat_template(
                [*self._opening, *messages],
                tools=_TOOLS if offer else None,
                chat_template=self._tokenizer.get_chat_template(tools=_TOOLS),
                tokenize=False,
                add_generation_prompt=prompt,
            )
        except Exception:  # a template is a program, and may fail in any way
            return ""

    def renders_calls(self) -> bool:
        """Also finds the form in which the template takes arguments, and whether it takes several calls."""
        key, value = next(iter(CALLS[0].arguments.items()))
        for self.string_arguments in (False, True):
            text = self.turn(CALLS[:1])
            # A template that expects a string prints an object as Python does.
            if CALLS[0].name in text and value in text and f"{{'{key}'" not in text:
                self.several_calls = all(call.name in self.turn(CALLS) for call in CALLS)
                return True
        self.string_arguments = False
        return False

    def shows_results(self) -> bool:
        result = {"role": "tool", "name": CALLS[0].name, "tool_call_id": IDS[0], "content": _RESULT}
        return _RESULT in self.render([self._message(CALLS[:1]), result], prompt=True)

    def samples(self) -> Samples:
        return Samples(
            calls=self._tail([self._message(CALLS if self.several_calls else CALLS[:1])]),
            typed=self.turn([TYPED_CALL]),
            prompt=self._prompt,
            answer=self._tail([{"role": "assistant", "content": ANSWER}]),
            thought=self._tail([self._message(CALLS[:1], thought=THOUGHT)]),
        )

    def turn(self, calls: Sequence[Call], text: str = "", thought: str = "") -> str:
        """An assistant's turn as the model would write it, or nothing if the template refuses it."""
        return _continuation(self._prompt, self._tail([self._message(calls, text, thought)]))

    def _tail(self, messages: Sequence[Message], prompt: bool = False) -> str:
        return self.render(messages, prompt).rpartition(_QUESTION)[2]

    def _message(self, calls: Sequence[Call], text: str = "", thought: str = "") -> Message:
        def function(call: Call) -> dict[str, Any]:
            arguments = json.dumps(call.arguments, ensure_ascii=False) if self.string_arguments else call.arguments
            return {"name": call.name, "arguments": arguments}

        entries = [{"id": IDS[n], "type": "function", "function": function(call)} for n, call in enumerate(calls)]
        thoughts = dict.fromkeys(("reasoning_content", "reasoning", "thinking", "tool_plan"), thought)
        return {"role": "assistant", "content": text, "tool_calls": entries} | (thoughts if thought else {})
