"""Cases: how many rows pass each case, from the stored reason characters alone."""

from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import numpy as np
from numpy.typing import NDArray

from leaderboard.board import modes
from leaderboard.board.search import search_words
from leaderboard.pages.views import PageContext, link, render
from submissions.service import Board
from submissions.store.records import Row
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Panel, Suite
from tooluse1.report import slices
from tooluse1.report.formatting import shorten
from tooluse1.report.trial import posed
from tooluse1.stats.scores import characters, passes


@dataclass(frozen=True, slots=True)
class _CaseCounts:
    """The verdicts of one board's rows, and their counts per case."""

    board: Board
    rows: list[Row]
    """The best score first."""
    chars: NDArray[np.uint8]
    """By row, protocol and case; 0 where a row did not run the protocol."""
    passed: list[int]
    """For each case, like `played`: how many evaluations."""
    played: list[int]


_tallies: dict[tuple[str, bool, bool], _CaseCounts] = {}


def show(ctx: PageContext) -> str:
    mode = ctx.mode()
    suite = modes.view(ctx.suite(), mode)
    checked = ctx.checked
    tally = _tally(suite, ctx.service.board(suite.name), checked)
    index = {case: column for column, case in enumerate(suite.cases)}
    common = {"ctx": ctx, "page": "cases", "suite": suite, "checked": checked, "tally": tally, "mode": mode}
    if ctx.get("case"):
        unit = suite.unit(ctx.get("case"))
        return render("case", **common, **_case(ctx, suite, unit, tally, index[unit.case]))

    units = [Unit(case, suite.protocols[0]) for case in suite.cases]
    query = {name: value for name, value in ctx.query.items() if name != "protocol"}
    found = [index[unit.case] for unit in slices.select(suite, units, query)]
    unsolved = [column for column in found if tally.played[column] and not tally.passed[column]]
    listed = sorted(unsolved if ctx.get("show") == "unsolved" else found, key=tally.passed.__getitem__)
    return render(
        "cases",
        **common,
        cases=list(suite.cases.values()),
        facets=slices.facets(suite, units),
        counts={"": len(found), "unsolved": len(unsolved)},
        query=query,
        failures=lambda column: _reasons(suite, tally.chars[:, :, column], passed=False),
        paged=ctx.paged(listed),
    )


def _tally(suite: Suite, board: Board, checked: bool) -> _CaseCounts:
    """Disputed, withdrawn and superseded rows are left out, and so are those from other versions of the suite."""
    key = suite.name, suite.is_native, checked
    held = _tallies.get(key)
    if held is None or held.board is not board:
        rows = [*(place.row for place in board.standing), *board.unranked]
        rows = [row for row in rows if row.digest == suite.digest and (row.checked or not checked)]
        rows = [row for row in rows if row.in_native_view == suite.is_native]
        rows.sort(key=lambda row: -row.score)
        flat = characters(suite, [row.reasons for row in rows], [row.protocol_scores for row in rows])
        chars = flat.reshape(len(rows), len(suite.protocols), len(suite.cases))
        passed, played = (np.count_nonzero(marks, axis=(0, 1)).tolist() for marks in (passes(suite, chars), chars))
        held = _tallies[key] = _CaseCounts(board, rows, chars, passed, played)
    return held


def _reasons(suite: Suite, chars: NDArray[np.uint8], *, passed: bool) -> list[tuple[str, int]]:
    """Each reason that occurs, with the commonest first."""
    counts = np.bincount(chars.ravel(), minlength=256)
    found = {code: int(counts[ord(reason.char)]) for code, reason in suite.reasons.items() if reason.passed == passed}
    return (+Counter(found)).most_common()


def _case(ctx: PageContext, suite: Suite, unit: Unit, tally: _CaseCounts, column: int) -> dict[str, object]:
    chars = tally.chars[:, :, column]
    passed = passes(suite, chars)
    holders = {"": np.ones(len(chars), bool), "any-pass": passed.any(axis=1)}
    holders["any-failure"] = ((chars > 0) & ~passed).any(axis=1)
    holders |= {code: (chars == ord(reason.char)).any(axis=1) for code, reason in suite.reasons.items()}
    listed = np.flatnonzero(holders.get(ctx.get("reason"), holders[""])).tolist()
    for word in search_words(ctx.get("q")):
        listed = [row for row in listed if word in tally.rows[row].model.casefold()]
    by_char = {ord(reason.char): reason for reason in suite.reasons.values()}
    panels = posed(suite, unit)
    here = {"tab": "cases", "suite": suite.name, "case": unit.case, "mode": ctx.mode()}
    return {
        "case": suite.cases[unit.case],
        "column": column,
        "panels": panels,
        "failures": _reasons(suite, chars, passed=False),
        "counts": {name: int(rows.sum()) for name, rows in holders.items()},
        "to": lambda filters: link(**here, checked=ctx.get("checked"), **filters),
        "reasons_of": lambda row: [by_char.get(char) for char in chars[row].tolist()],
        "paged": ctx.paged(listed),
        "dispute": _dispute(ctx, suite, unit.case, panels, ctx.origin + link(**here)),
    }


def _dispute(ctx: PageContext, suite: Suite, case: str, panels: list[Panel], address: str) -> dict[str, str]:
    """The text for disputing a case and, on a Hub store, the address of a new discussion that opens with it."""
    expected = "\n".join(panel.text for panel in panels if panel.kind == "expected")
    # Indented, so that Markdown leaves them alone; and short, since a letter can take nine characters of an address.
    asked, expected = (
        "\n".join(f"    {line}" for line in shorten(text, 300).splitlines())
        for text in (suite.cases[case].title, expected)
    )
    title = f"Dispute: {suite.name} case {case}"
    text = (
        f"Case: {address}\nSuite: {suite.name} {suite.version}, grader {suite.grader_version}, {suite.digest}\n\n"
        f"Asked:\n\n{asked}\n\nExpected:\n\n{expected}\n\n"
        "What is wrong with it, and what should be accepted instead:\n\n"
    )
    settings = ctx.service.settings
    if settings.dataset_id is None:
        return {"title": title, "text": text, "address": ""}
    repo = quote(settings.dataset_id)
    hub = (settings.hub_endpoint or "https://huggingface.co").rstrip("/")
    query = urlencode({"title": title, "description": text}, quote_via=quote)
    return {"title": title, "text": text, "address": f"{hub}/datasets/{repo}/discussions/new?{query}"}
