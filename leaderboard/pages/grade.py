"""The grading box: paste any output, and see how it is graded and why. It stores nothing."""

import re
from collections.abc import Sequence
from itertools import count, takewhile

from markupsafe import Markup, escape

from leaderboard.board import modes
from leaderboard.pages.submission import overview_of, unit_of
from leaderboard.pages.views import PageContext, link, render
from tooluse1.calls.formats import served
from tooluse1.core import decoding
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import NATIVE, PlayOptions
from tooluse1.core.text import well_formed
from tooluse1.report.panels import with_native
from tooluse1.report.trial import Texts, Trial, Turn, trial
from tooluse1.results.reading import Limits, refuse_foreign

_FIELDS: dict[Speaker, str] = {"model": "outputs", "user": "user_outputs"}
_SERVED_CALL = served.join("", [{"function": {"name": "NAME", "arguments": {"ARGUMENT": "VALUE"}}}])
_MAX_LINK = 2000
"""Some servers and chat programs cut a longer address."""


def show(ctx: PageContext) -> str:
    texts: Texts = {speaker: _typed(ctx, speaker) for speaker in _FIELDS}
    row = ctx.service.submission(ctx.get("id")) if ctx.get("id") else None
    if row:
        graded = overview_of(ctx, row).graded
        suite, unit, protocols = graded.suite, unit_of(ctx, graded), graded.protocols
        if not any(texts.values()):
            texts = {speaker: getattr(graded.records[unit], field) for speaker, field in _FIELDS.items()}
    else:
        suite = ctx.suite()
        protocols = tuple(name for mode in modes.offered(suite) for name in modes.view(suite, mode).protocols)
        protocol = ctx.get("in", protocols[0])
        unit = suite.in_mode(protocol == NATIVE).unit(ctx.get("case", next(iter(suite.cases))), protocol)

    limits, problem, stages = ctx.service.settings.limits, None, _stages(ctx)
    try:
        if ctx.get("record").strip():
            (unit, texts), stages = _record(ctx.get("record"), unit, protocols, limits), []
        if not row or "model-1" in ctx.query or ctx.get("record"):
            _check_sizes(texts, limits)
    except InputError as error:
        problem = error.message
    native = unit.protocol == NATIVE
    suite = suite.in_mode(native)
    options = graded.results.settings.play_options if row else PlayOptions("the visitor", native_tools=native)
    if problem:  # Nothing is graded, and every text stays in its box.
        found = trial(suite, unit, {}, options)
        boxes = [Turn(who, n, [], text, -1) for who in _FIELDS for n, text in enumerate(texts[who], 1)]
        first = found.turns[0]
        found = Trial(found.turns, None, [box for box in boxes if (box.speaker, box.number) != (first.speaker, 1)])
    else:
        found = trial(suite, unit, texts, options, finish=bool(ctx.get("finish")), stages=stages)
        boxes = [*found.turns, *found.unused]
        stages = [box.stage for box in boxes if box.speaker == "model"]
    fields = {f"{box.speaker}-{box.number}": box.text for box in boxes}
    here = {"tab": "grade", "suite": suite.name, "id": ctx.get("id"), "set": ctx.get("set"), "case": unit.case}
    lasting = link(**here, **{"in": unit.protocol}, finish=ctx.get("finish"), **fields)
    return render(
        "grade",
        ctx=ctx,
        page="cases",
        suite=suite,
        suite_query=suite.name,
        row=row,
        protocols=protocols,
        unit=unit,
        here=here,
        trial=found,
        fields=fields,
        stages=" ".join(map(str, stages)),
        problem=problem,
        example=_SERVED_CALL if (native or options.native_tools) and options.call_syntax is None else None,
        panels=with_native(suite.present(unit, found.played), found.played) if found.played else [],
        lasting=lasting if len(lasting) <= _MAX_LINK and all(fields.values()) and not found.unused else None,
        verbatim=_verbatim,
    )


def _typed(ctx: PageContext, speaker: Speaker) -> list[str | None]:
    """Halves of surrogate pairs are replaced, as they are when a results file is read."""
    names = takewhile(ctx.query.__contains__, (f"{speaker}-{number}" for number in count(1)))
    return [well_formed(ctx.query[name]) or (None if ctx.get(f"{name}-null") else "") for name in names]


def _stages(ctx: PageContext) -> list[int]:
    return [int(stage) for stage in re.findall(r"-?[0-9]{1,6}", ctx.get("stages"))]


def _record(text: str, unit: Unit, protocols: Sequence[str], limits: Limits) -> tuple[Unit, Texts]:
    """The evaluation that a pasted record is for, and its texts."""
    wanted = 'Paste one record of a results file, such as {"outputs": ["first turn", "second turn"]}, or that list.'
    refuse_foreign(well_formed(text), limits)
    try:
        value = decoding.parse(well_formed(text).strip().removesuffix(","), limits.max_depth)
    except InputError:
        raise InputError("invalid_record", f"The record is not JSON. {wanted}") from None
    record = value if isinstance(value, dict) else {"outputs": value}
    texts = {speaker: record.get(field) or [] for speaker, field in _FIELDS.items()}
    lists = all(isinstance(turns, list) and all(isinstance(t, str | None) for t in turns) for turns in texts.values())
    if not lists or not any(texts.values()):
        raise InputError("invalid_record", f"The record has no list of texts. {wanted}")
    if record.get("case", unit.case) != unit.case:
        raise InputError("invalid_record", f"The record names another case than {unit.case}. Choose that case first.")
    if (protocol := record.get("protocol") or unit.protocol) not in protocols:
        raise InputError("invalid_record", f"The record's protocol is none of these: {', '.join(protocols)}.")
    return Unit(unit.case, protocol), texts


def _check_sizes(texts: Texts, limits: Limits) -> None:
    if any(len((text or "").encode()) > limits.max_output_bytes for turns in texts.values() for text in turns):
        size = decoding.size(limits.max_output_bytes)
        raise InputError(
            "too_large", f"An output is over {size}, which a results file may not hold either. Shorten it."
        )


def _verbatim(text: str) -> Markup:
    """For a text area, whose control characters must come back as they are, and not spelled out."""
    return escape(well_formed(text))
