"""The grading box: paste any output, and see how it is graded and why. It stores nothing."""

from itertools import count, takewhile

from markupsafe import Markup, escape

from leaderboard.pages.submission import overview_of, unit_of
from leaderboard.pages.views import PageContext, link, render
from tooluse1.core import decoding
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import InputError
from tooluse1.core.suite import PlayOptions
from tooluse1.core.text import well_formed
from tooluse1.report.trial import Texts, trial
from tooluse1.results.reading import Limits

_FIELDS: dict[Speaker, str] = {"model": "outputs", "user": "user_outputs"}
_MAX_LINK = 2000
"""Some servers and chat programs cut a longer address."""


def show(ctx: PageContext) -> str:
    texts: Texts = {speaker: _typed(ctx, speaker) for speaker in _FIELDS}
    row = ctx.service.submission(ctx.get("id")) if ctx.get("id") else None
    if row:
        graded = overview_of(ctx, row).graded
        suite, unit, options = graded.suite, unit_of(ctx, graded), graded.results.settings.play_options
        if not any(texts.values()):
            texts = {speaker: getattr(graded.records[unit], field) for speaker, field in _FIELDS.items()}
    else:
        suite, options = ctx.suite(), PlayOptions(user_model="the visitor")
        unit = suite.unit(ctx.get("case", next(iter(suite.cases))), ctx.get("in") or None)

    limits, problem = ctx.service.settings.limits, None
    try:
        if ctx.get("record").strip():
            texts = _record(ctx.get("record"), unit.case, limits)
        if not row or "model-1" in ctx.query or ctx.get("record"):
            _check_sizes(texts, limits)
    except InputError as error:
        problem = error.message
    found = trial(suite, unit, {} if problem else texts, options, finish=bool(ctx.get("finish")) and not problem)
    fields = {f"{speaker}-{n}": text or "" for speaker in _FIELDS for n, text in enumerate(texts[speaker], 1)}
    here = {"tab": "grade", "suite": suite.name, "id": ctx.get("id"), "set": ctx.get("set"), "case": unit.case}
    lasting = link(**here, **{"in": unit.protocol}, finish=ctx.get("finish"), **fields)
    return render(
        "grade",
        ctx=ctx,
        page="cases",
        suite=suite,
        suite_query=suite.name,
        row=row,
        protocols=graded.protocols if row else suite.protocols,
        unit=unit,
        here=here,
        trial=found,
        fields=fields,
        problem=problem,
        panels=suite.present(unit, found.played) if found.played else [],
        lasting=lasting if len(lasting) <= _MAX_LINK and all(fields.values()) else None,
        verbatim=_verbatim,
    )


def _typed(ctx: PageContext, speaker: Speaker) -> list[str]:
    """Halves of surrogate pairs are replaced, as they are when a results file is read."""
    names = takewhile(ctx.query.__contains__, (f"{speaker}-{number}" for number in count(1)))
    return [well_formed(ctx.query[name]) for name in names]


def _record(text: str, case: str, limits: Limits) -> Texts:
    wanted = 'Paste one record of a results file, such as {"outputs": ["first turn", "second turn"]}, or that list.'
    try:
        value = decoding.parse(well_formed(text).strip().removesuffix(","), limits.max_depth)
    except InputError:
        raise InputError("invalid_record", f"The record is not JSON. {wanted}") from None
    record = value if isinstance(value, dict) else {"outputs": value}
    texts = {speaker: record.get(field) or [] for speaker, field in _FIELDS.items()}
    lists = all(isinstance(turns, list) and all(isinstance(t, str | None) for t in turns) for turns in texts.values())
    if not lists or not any(texts.values()):
        raise InputError("invalid_record", f"The record has no list of texts. {wanted}")
    if record.get("case", case) != case:
        raise InputError("invalid_record", f"The record names another case than {case}. Choose that case first.")
    return texts


def _check_sizes(texts: Texts, limits: Limits) -> None:
    if any(len((text or "").encode()) > limits.max_output_bytes for turns in texts.values() for text in turns):
        size = decoding.size(limits.max_output_bytes)
        raise InputError(
            "too_large", f"An output is over {size}, which a results file may not hold either. Shorten it."
        )


def _verbatim(text: str) -> Markup:
    """For a text area, whose control characters must come back as they are, and not spelled out."""
    return escape(well_formed(text))
