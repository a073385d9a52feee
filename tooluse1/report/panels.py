"""The panels of one episode that no suite has to write: the tools that were sent, the parser, and hidden thinking."""

import json

from tooluse1.calls import CallSyntax
from tooluse1.core.episodes import Transcript
from tooluse1.core.suite import Panel
from tooluse1.results.prompts import rendered_prompt
from tooluse1.results.schema import Record, Results

_LOCAL = "From the raw text, in the syntax of the model's own chat template. The file gives that as:"
_SERVED = (
    'The server parsed the output. The calls that it returned are the last line, {"tool_calls": […]}. A call that it '
    "left in the text reaches no application, and is malformed."
)


def with_native(shown: list[Panel], played: Transcript, results: Results | None = None) -> list[Panel]:
    """A suite's panels and, if tools were sent, the tools, the prompt that `results` holds, and the parser."""
    requests = (exchange.request for exchange in played.exchanges if exchange.request.speaker == "model")
    if (first := next((request for request in requests if request.tools), None)) is None:
        return shown
    schemas = "\n".join(json.dumps(tool, ensure_ascii=False) for tool in first.tools)
    sent = [Panel("system", f"Tools, as sent ({len(first.tools)})", schemas)]
    if results and (prompt := rendered_prompt(results, first)):
        sent.append(Panel("system", "The prompt as the model saw it, according to the file", prompt))
    at = next((index for index, panel in enumerate(shown) if panel.kind != "system"), len(shown))
    return [*shown[:at], *sent, *shown[at:], Panel("note", "How it was parsed", _parsing(played.call_syntax))]


def recorded(record: Record) -> list[Panel]:
    """What a record holds beside its outputs: thinking that a server returned apart, and where an output was cut."""
    shown, single = [], len(record.outputs) == 1
    thoughts = getattr(record, "reasoning", None)
    for number, text in enumerate(thoughts if isinstance(thoughts, list) else [thoughts], 1):
        if text and isinstance(text, str):
            shown.append(Panel("note", "Reasoning, not graded" if single else f"Reasoning of output {number}", text))
    ends = (record.finish_reasons or [])[: len(record.outputs)]
    if cut := [str(number) for number, end in enumerate(ends, 1) if end == "length"]:
        which = "The output" if single else f"Output {', '.join(cut)} of {len(record.outputs)}"
        shown.append(Panel("note", "Cut off", f"{which} ran to the token limit."))
    return shown


def _parsing(syntax: CallSyntax | None) -> str:
    if syntax is None:
        return _SERVED
    marks = (f"{name}: {json.dumps(mark, ensure_ascii=False)}" for name, mark in syntax.to_json().items())
    return "\n    ".join([_LOCAL, *marks])
