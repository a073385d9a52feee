"""The columns of a board: what each means, how its value is read from a row, and how that is formatted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from leaderboard.board import formatting
from submissions.store.records import Row, Trust
from tooluse1.core.suite import Suite

PROTOCOL = "protocol."
"""Starts the key of one protocol's score."""


@dataclass(frozen=True, slots=True)
class Column:
    """One sortable column."""

    key: str
    label: str
    description: str
    value: Callable[[Row], Any]
    ascending: bool = False
    """Which way the first click sorts: the best comes first."""
    write: Callable[[Any], str] = formatting.percent


def _usage(name: str, row: Row) -> float | None:
    return row.extra.get("usage", {}).get(name)


def _metric(key: str, row: Row) -> float | None:
    return row.metrics.get(key)


def _protocol(name: str, row: Row) -> float | None:
    return row.protocol_scores.get(name)


def _seconds(seconds: float | None) -> str:
    return "–" if seconds is None else f"{seconds:,.2f}"


_TRUST = get_args(Trust)
_SCORE = "The only figure that ranks. Its 95% interval is clustered by case, since a case's protocols fail together."

FIXED_COLUMNS = {
    column.key: column
    for column in (
        Column("model", "Model", "Opens the audit of this submission.", lambda row: row.model.casefold(), True),
        Column("score", "Score", _SCORE, lambda row: row.score),
        Column("trust", "Trust", "What is known about the outputs' origin.", lambda r: _TRUST.index(r.trust), True),
        Column("date", "Date", "When the board received the file, in UTC.", lambda row: row.submitted_at),
    )
}

FRESH = Column(
    "fresh",
    "Fresh",
    "The score on a whole set of new cases, generated after the model's commit was pinned. ▼ marks a drop from the "
    "public cases that a paired test finds significant.",
    lambda row: row.fresh.get("score"),
)
SIZE = Column(
    "size",
    "Size",
    "Parameters and licence, as the Hub gives them. An upload cannot set them.",
    lambda row: row.parameters,
    True,
    formatting.size,
)
TOKENS = Column(
    "tokens",
    "Tokens per\u00a0case",
    "Generated tokens per evaluation, over the whole run, as its file records them.",
    partial(_usage, "tokens_per_case"),
    True,
    formatting.count,
)
SECONDS = Column(
    "seconds",
    "Seconds per\u00a0case",
    "The run's time per evaluation, as its file records it. Hardware and batching differ between rows.",
    partial(_usage, "seconds_per_case"),
    True,
    _seconds,
)
OPTIONAL_COLUMNS = (FRESH, SIZE, TOKENS, SECONDS)
"""Shown when some row has them."""


def figure_columns(suite: Suite, *, everything: bool) -> list[Column]:
    """The rates beside the score: the headline metrics, each protocol, and with `everything` the rest."""

    def metrics(headline: bool) -> list[Column]:
        return [
            Column(m.key, m.label, m.description, partial(_metric, m.key), m.lower_is_better)
            for m in suite.metrics
            if m.headline == headline
        ]

    protocols = [
        Column(PROTOCOL + name, name, f"The score in the {name} protocol alone.", partial(_protocol, name))
        for name in suite.protocols
        if len(suite.protocols) > 1
    ]
    cut = Column("cut", "Cut off", "Outputs that ran into the token limit.", lambda row: row.truncated_rate, True)
    return metrics(True) + protocols + ([*metrics(False), cut] if everything else [])
