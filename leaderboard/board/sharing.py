"""Sharing a score: an SVG badge, and an entry for a model repo's evaluation results on the Hub."""

from dataclasses import dataclass

import yaml
from markupsafe import escape

from leaderboard.board import formatting, listing
from submissions.service import Service
from submissions.store.records import Row
from tooluse1 import suites

_CHECKED, _UNCHECKED, _WARNING, _DISPUTED = "#0f6b63", "#5a636d", "#7d5200", "#b3261e"


@dataclass(frozen=True, slots=True)
class ShareSnippets:
    """What a visitor can copy to show a score elsewhere."""

    badge: str
    """SVG."""
    markdown: str
    eval_results: str | None
    """YAML, unless the row has no score to show; `refusal` then says why."""
    refusal: str | None


def share(service: Service, row: Row, origin: str) -> ShareSnippets:
    """The snippets for a row. `origin` is the board's public address."""
    title, page = suites.by_name(row.suite).title, f"{origin}?tab=audit&id={row.id}"
    # No user's text goes into the Markdown, and no score either: the image stays true when the row changes.
    markdown = f"[![{title} score]({origin}api/v1/submissions/{row.id}/badge.svg)]({page})"
    if row.withdrawn is not None or row.trust == "disputed":
        state, colour = ("withdrawn", _UNCHECKED) if row.withdrawn is not None else ("disputed", _DISPUTED)
        refusal = f"This submission is {state}, so it has no score for a model card. Submit a new run."
        return ShareSnippets(_badge(row.model, title, state, colour), markdown, None, refusal)
    remarks = _remarks(service, row)
    colour = _UNCHECKED if not row.checked else _WARNING if row.fresh.get("marked") else _CHECKED
    message = " · ".join([f"{formatting.percent(row.score)}%", row.trust, *remarks])
    entry = _eval_results(service, row, title, page, remarks)
    return ShareSnippets(_badge(row.model, title, message, colour), markdown, entry, None)


def task_id(row: Row) -> str:
    """The Hub ranks each task by itself, so a row that the board ranks apart has a task of its own."""
    return f"{row.suite}-native" if row.in_native_view else row.suite


def _remarks(service: Service, row: Row) -> list[str]:
    """Whatever keeps the score from being the plain one that the ranking shows."""
    remarks = ["native tools"] if row.tool_mode == "native" else []
    if row.quantization:
        remarks.append(row.quantization)
    if row.digest != suites.by_name(row.suite).digest:
        remarks.append(f"suite version {row.suite_version}")
    elif row.division is None:
        remarks.append("unranked")
    elif listing.locate(service.board(row.suite), row)[0] == "unranked":
        remarks.append("superseded")
    if row.division == "open":
        remarks.append("open division")
    if row.fresh.get("marked"):
        remarks.append(f"fresh cases {formatting.percent(row.fresh.get('score'))}%")
    return remarks


def _eval_results(service: Service, row: Row, title: str, page: str, remarks: list[str]) -> str:
    dataset = service.settings.dataset_id
    by_case = listing.clustered(row)
    low, high = map(formatting.percent, by_case or (row.score_low, row.score_high))
    facts = [
        row.trust,
        *remarks,
        f"95% interval {low} to {high} ({'clustered by case' if by_case else 'Wilson'})",
        f"suite {row.suite_version}, grader {row.grader_version}",
        *([f"commit {commit[:7]}"] if (commit := listing.commit(row)) else []),
        *([row.dtype] if row.dtype else []),
        *([f"user simulated by {row.user_model}"] if row.user_model else []),
        *row.caveats,
    ]
    entry = {
        "dataset": {"id": dataset or "ORG/NAME", "task_id": task_id(row)},
        "value": float(formatting.percent(row.score)),
        "date": formatting.day(row.submitted_at),
        "source": {"url": page, "name": f"{title} leaderboard"},
        "notes": formatting.printable("; ".join(facts)),
    }
    comment = (
        "" if dataset else "# This board's store is not on the Hub. Replace ORG/NAME with the benchmark's dataset.\n"
    )
    return comment + yaml.safe_dump([entry], sort_keys=False, width=10_000)


def _badge(model: str, label: str, message: str, colour: str) -> str:
    name = escape(formatting.printable(f"{formatting.shorten(model, 120)} on {label}: {message}"))
    left, right = _width(label) + 14, _width(message) + 14
    # `textLength` fits the words to the estimated width, whichever font the reader has.
    words = "".join(
        f'<text x="{x + 7}" y="14" textLength="{width - 14}" lengthAdjust="spacingAndGlyphs" fill="#fff">'
        f"{escape(formatting.printable(part))}</text>"
        for part, x, width in ((label, 0, left), (message, left, right))
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" viewBox="0 0 {left + right} 20" '
        f'role="img" aria-label="{name}" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
        f'<title>{name}</title><rect width="{left + right}" height="20" rx="3" fill="{colour}"/>'
        f'<path d="M{left} 0H3a3 3 0 0 0-3 3v14a3 3 0 0 0 3 3H{left}z" fill="#2e353c"/>{words}</svg>'
    )


def _width(words: str) -> int:
    return round(sum(3.8 if char in " .·fijlrt()-" else 11 if char in "%mwMW" else 6.9 for char in words))
