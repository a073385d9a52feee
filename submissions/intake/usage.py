"""Token and time usage, as a results file reports it. These fields are unchecked, so any value may turn up."""

from statistics import fmean
from typing import Any

from tooluse1.results.schema import Record, Results

_LARGEST = 1e9


def usage(results: Results) -> dict[str, float | None]:
    """Means per evaluation: the tokens that the model wrote, and the run's seconds without loading."""
    tokens = [_tokens(record) for record in results.records if any(record.outputs)]
    known = [count for count in tokens if count is not None]
    timings = (results.model_extra or {}).get("timings")
    seconds = timings.get("seconds") if isinstance(timings, dict) else None
    # A few uncounted records are taken to be like the rest. With more, the mean would mislead.
    counted = bool(known) and len(known) >= 0.9 * len(tokens)
    return {
        "tokens_per_case": round(fmean(known), 3) if counted else None,
        "seconds_per_case": round(seconds / len(results.records), 6) if seconds and _is_amount(seconds) else None,
    }


def _tokens(record: Record) -> float | None:
    """Over all of the record's turns. An output that was never written took none."""
    extra = record.model_extra or {}
    counts, ids = extra.get("completion_tokens"), extra.get("token_ids")
    lengths = [len(turn) if isinstance(turn, list) else None for turn in ids] if isinstance(ids, list) else None
    for turns in (counts, lengths):
        if isinstance(turns, list) and len(turns) == len(record.outputs):
            written: list[Any] = [n for n, output in zip(turns, record.outputs, strict=True) if output is not None]
            if all(map(_is_amount, written)):
                return float(sum(written))
    return None


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < _LARGEST
