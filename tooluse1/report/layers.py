"""Which layer makes a served run differ from a local run of the same model: template, parser, or weights."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from statistics import median_low
from typing import Any

from tooluse1 import backends
from tooluse1.backends.openai.tool_calls import wire_names
from tooluse1.calls import Extraction, call_format
from tooluse1.calls.formats import served, thinking
from tooluse1.calls.formats.extraction import extract
from tooluse1.calls.tool import toolbox
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import NATIVE
from tooluse1.results.grading import Graded, describe

_COMMON_WORDS = {"instruct", "chat", "gguf", "model", "mini", "small", "base", "latest", "preview"}
_SILENT_TOKENS = 8
"""An empty reply for which the model wrote more than an empty thought has lost something."""


@dataclass(frozen=True, slots=True)
class Layer:
    """What the two files show about one layer."""

    differs: bool | None
    """None when they cannot tell."""
    evaluations: list[str]
    """Those in which it differs."""
    lost: int
    """Of the evaluations that only the local run passes, how many are put down to it. `gained` is the reverse."""
    gained: int
    sentence: str


@dataclass(frozen=True, slots=True)
class Diagnosis:
    local: str
    """Which of the compared runs is the local one: "a" or "b"."""
    layer: str | None
    """The layer to look at first, or None if no output differs."""
    template: Layer
    parser: Layer
    weights: Layer
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> list[str]:
        headline = {
            "template": "The deployment differs from the local run in its chat template.",
            "parser": "The deployment differs from the local run in the server's parser.",
            "weights": "The deployment differs from the local run in its weights or rounding.",
            None: "The deployment matches the local run.",
        }[self.layer]
        lines = [headline]
        for name, layer in (("Template", self.template), ("Parser", self.parser), ("Weights", self.weights)):
            moved = f" Passes lost: {layer.lost}; gained: {layer.gained}." if layer.differs else ""
            lines.append(f"  {name}: {layer.sentence}{moved}")
        return lines + [f"  {note}" for note in self.notes]


@dataclass(frozen=True, slots=True)
class _Turn:
    request: ChatRequest
    text: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    read: Extraction | None
    """The output's calls, in a native run."""

    @property
    def meaning(self) -> Any:
        if self.read is None or self.text is None:
            return self.text and thinking.strip(self.text).strip()
        # Broken syntax has no prose to compare, and a server lays the rest out anew.
        return [tuple(call) for call in self.read.calls], self.read.malformed, self.read.prose.split()


def diagnose(a: Graded, b: Graded) -> Diagnosis | None:
    """None unless one run is local and the other served, in one tool mode, and they may be of one model."""
    if _control(a) == _control(b) or a.results.native != b.results.native:
        return None
    local, server = (a, b) if _control(a) > _control(b) else (b, a)
    units = [unit for unit in local.records if unit in server.records]
    gaps: dict[Unit, int] = {}
    unparsed, changed = [], []
    for unit in units:
        ours, theirs = list(_turns(local, unit)), list(_turns(server, unit))
        if (gap := _prompt_gap(ours, theirs)) is not None:
            gaps[unit] = gap
        if server.records[unit].refusal or _lost_call(local, server, ours, theirs, same_prompt=not gap):
            unparsed.append(unit)
        elif [turn.meaning for turn in ours] != [turn.meaning for turn in theirs]:
            changed.append(unit)
    prompted = [unit for unit, gap in gaps.items() if gap]
    related = _related(local.results.model.id, server.results.model.id)
    if not related and (prompted or not gaps):
        return None

    def layer(differs: bool | None, found: list[Unit], blamed: list[Unit], sentence: str) -> Layer:
        moves = [server.verdicts[unit].passed - local.verdicts[unit].passed for unit in blamed]
        return Layer(
            differs, [describe(unit, local.suite) for unit in found], moves.count(-1), moves.count(1), sentence
        )

    rest = [unit for unit in changed if not gaps.get(unit)]
    comparable = len(units) - len({*prompted, *unparsed})
    refused = sum(server.records[unit].refusal is not None for unit in unparsed)
    template = layer(
        bool(prompted) if gaps else None, prompted, [u for u in changed if gaps.get(u)], _of_template(gaps)
    )
    parser = layer(bool(unparsed), unparsed, unparsed, _of_parser(len(unparsed) - refused, refused))
    weights = layer(bool(rest) if comparable else None, rest, rest, _of_weights(len(rest), comparable, local, server))
    first = _likeliest(template, parser, weights)
    return Diagnosis("a" if local is a else "b", first, template, parser, weights, list(_notes(local, server)))


def _likeliest(template: Layer, parser: Layer, weights: Layer) -> str | None:
    """The name of the layer that most likely causes the difference, or None if none differs."""
    if template.differs:
        return "parser" if parser.lost > template.lost else "template"
    # Rounding always changes a few outputs, both ways, so the weights come before the parser only by their net loss.
    if parser.differs and parser.lost >= weights.lost - weights.gained:
        return "parser"
    return "weights" if weights.differs else None


def _control(run: Graded) -> int:
    """How much of the run was this harness's own: the weights and the prompt, only the prompt, or neither."""
    settings = run.results.settings
    return 2 if backends.runs_weights(settings.backend) else int(hasattr(settings, "chat_template_hash"))


def _related(first: str, second: str) -> bool:
    """Whether the names may be one model's. A file's or a folder's name can be anything."""
    words = [set(re.findall(r"[a-z]{3,}", name.lower().rpartition("/")[2])) for name in (first, second)]
    local = first.startswith("local/") or second.startswith("local/")
    return local or not all(found - _COMMON_WORDS for found in words) or bool((words[0] & words[1]) - _COMMON_WORDS)


def _turns(run: Graded, unit: Unit) -> Iterator[_Turn]:
    record, options = run.records[unit], run.results.settings.play_options
    played = run.suite.transcript(unit, record.outputs, record.user_outputs, options)
    for index, exchange in enumerate(e for e in played.exchanges if e.request.speaker == "model"):
        request, text = exchange.request, exchange.output
        counts = [_count(getattr(record, name, None), index) for name in ("prompt_tokens", "completion_tokens")]
        read = call_format(NATIVE, options).parse(text or "", request.tools) if request.tools else None
        yield _Turn(request, text, counts[0], counts[1], read)


def _count(column: Any, index: int) -> int | None:
    found = column[index] if isinstance(column, list) and index < len(column) else None
    return found if type(found) is int and 0 < found < 2**31 else None


def _prompt_gap(ours: list[_Turn], theirs: list[_Turn]) -> int | None:
    """How many more tokens the server's prompt has, at the first turn where the same chat counts otherwise."""
    gap = None
    for one, other in zip(ours, theirs, strict=False):
        same_chat = one.request.messages[-1].get("content") == other.request.messages[-1].get("content")
        # Names that were mapped for the server change the count by themselves.
        if not same_chat or wire_names(one.request):
            break
        if one.prompt_tokens and other.prompt_tokens:
            gap = other.prompt_tokens - one.prompt_tokens
        if gap or one.meaning != other.meaning:
            break
    return gap


def _lost_call(local: Graded, server: Graded, ours: list[_Turn], theirs: list[_Turn], same_prompt: bool) -> bool:
    """Whether the server left a whole call in the text, or returned nothing of what the model wrote."""
    if hasattr(server.results.settings, "chat_template_hash"):
        return False  # It was only an engine.
    syntax = call_format(NATIVE, local.results.settings.play_options)
    called = any(turn.read and turn.read.calls for turn in ours)
    thinks = server.thought or server.results.settings.thinking
    for turn in theirs:
        if turn.text == "" and (turn.completion_tokens or 0) > _SILENT_TOKENS and not thinks:
            return True
        if turn.text and turn.read and not served.split(turn.text)[1]:
            tools = turn.request.tools
            # A server may drop the special tokens around a call that it does not parse. Under another
            # template, though, it is the model that leaves them out.
            unmarked = called and same_prompt and extract(turn.text, toolbox(tools), bare_arguments=False).calls
            if syntax.parse(turn.text, tools).calls or unmarked:
                return True
    return False


def _of_template(gaps: dict[Unit, int]) -> str:
    if not gaps:
        return "unknown, since the files have no prompt token counts for the same prompts."
    if not (differing := [gap for gap in gaps.values() if gap]):
        return f"the same token count in all {len(gaps)} prompts."
    return (
        f"{len(differing)} of {len(gaps)} prompts have another token count on the server, typically "
        f"{median_low(differing):+d}. Give it the model's own template, or run with --tokenizer."
    )


def _of_parser(left: int, refused: int) -> str:
    if not left and not refused:
        return "no call was left in the text, and no request was refused."
    return (
        f"the server left a call in the text, or dropped the output, in {left} evaluations, and refused {refused}. "
        "Check its tool-call parser, or run with --tokenizer."
    )


def _of_weights(changed: int, comparable: int, local: Graded, server: Graded) -> str:
    if not comparable:
        return "unknown, since the template or the parser differs in every evaluation."
    ours, theirs = (
        str(getattr(run.results.settings, "quantization", None) or run.results.settings.dtype or "not recorded")[:40]
        for run in (local, server)
    )
    return (
        f"{changed} of the {comparable} evaluations that remain have another output (local: {ours}; served: {theirs})."
    )


def _notes(local: Graded, server: Graded) -> Iterator[str]:
    if local.departures != server.departures:
        ours, theirs = (", ".join(run.departures) or "standard" for run in (local, server))
        yield f"Decoding differs too (local: {ours}; served: {theirs}), which changes outputs by itself."
    elif local.results.settings.sampled:
        yield "Both runs sampled, which changes outputs by itself."
    if local.results.model.id.casefold() != server.results.model.id.casefold():
        yield "The files name the model differently. This holds only if it is the same one."
