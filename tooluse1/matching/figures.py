"""The metric as every suite uses it: two secondary figures, and a diff for the audit view."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.core.suite import Metric, Panel
from tooluse1.matching.pairing import ArgWeights, Matching, Pair, ToolWeights, match_calls
from tooluse1.matching.scores import Score, count_arguments, count_calls
from tooluse1.matching.values import Canonicalizer

Accepts = Callable[[str, str, Any, Any], bool]
"""A suite's own equality: (tool, argument, expected, actual)."""
Refusal = Callable[[Call], str | None]
"""The error with which a suite's world answered a call, unless it ever carried that call out."""

F1_METRICS = (
    Metric("call_f1", "Call F1", "Micro-F1 over calls: one counts when its tool and all of its arguments are right."),
    Metric("arg_f1", "Argument F1", "Micro-F1 over arguments, which gives credit for a call that is partly right."),
)

_VALUE_WIDTH = 300
_MAX_LINES = 400


def pair_up(pred: Any, gold: Any, accepts: Accepts | None = None, canonicalizer: Canonicalizer = None) -> Matching:
    """`match_calls`, after which a pair's differing values count as equal where `accepts` says so."""
    matching = match_calls(pred, gold, canonicalizer)
    if accepts is not None:
        matching.pairs[:] = [pair if pair.exact else _widen(pair, accepts) for pair in matching.pairs]
    return matching


def _widen(pair: Pair, accepts: Accepts) -> Pair:
    pred, gold, equal = pair
    differing = [name for name in gold.arguments if name in pred.arguments and name not in equal]
    accepted = [name for name in differing if accepts(gold.name, name, gold.arguments[name], pred.arguments[name])]
    return Pair(pred, gold, equal.union(accepted))


def f1_counts(
    matching: Matching, tool_weights: ToolWeights | None = None, arg_weights: ArgWeights | None = None
) -> list[float]:
    """TP, FP and FN of calls and then of arguments, for a verdict's details."""
    calls = count_calls(matching, tool_weights or {})
    arguments = count_arguments(matching, tool_weights or {}, arg_weights or {})
    return [calls.tp, calls.fp, calls.fn, arguments.tp, arguments.fp, arguments.fn]


def f1_figures(counts: Iterable[Sequence[float]]) -> dict[str, float | None]:
    """The values of `F1_METRICS` for many `f1_counts`; None where there was nothing to count."""
    sums = [sum(column) for column in zip(*counts, strict=True)]
    return {
        metric.key: Score(*part).f1 if any(part) else None
        for metric, part in zip(F1_METRICS, (sums[:3], sums[3:]), strict=True)
    }


def diff_panel(matching: Matching, title: str = "Argument by argument", refusal: Refusal | None = None) -> Panel:
    lines = diff_lines(matching, refusal) or ["No call was expected, and none was made."]
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [f"... and {len(lines) - _MAX_LINES} more lines"]
    return Panel("note", title, "\n".join(lines))


def diff_lines(matching: Matching, refusal: Refusal | None = None) -> list[str]:
    """One line per call and argument, marked = (equal), ≠ (different), - (missing), + (extra) or ! (refused)."""
    lines = []
    for pair in matching.pairs:
        if refusal and (why := refusal(pair.pred)):
            lines.append(f"! {_name(pair.gold.name)}: refused when it was run, with {_show(why)}")
        else:
            lines.append(f"{'=' if pair.exact else '≠'} {_name(pair.gold.name)}")
        lines += [f"    {_compare(pair, name)}" for name in {**pair.gold.arguments, **pair.pred.arguments}]
    for call in matching.unmatched_gold:
        lines += _unpaired(call, "-", "expected, but not called")
    for call in matching.unmatched_pred:
        lines += _unpaired(call, "+", "called, but not expected")
    return lines


def _compare(pair: Pair, name: str) -> str:
    actual, expected = _show(pair.pred.arguments.get(name)), _show(pair.gold.arguments.get(name))
    if name not in pair.pred.arguments:
        return f"- {_name(name)}: missing, expected {expected}"
    if name not in pair.gold.arguments:
        return f"+ {_name(name)}: {actual}, not expected"
    if name not in pair.equal:
        return f"≠ {_name(name)}: {actual}, expected {expected}"
    return f"= {_name(name)}: {actual}" + ("" if actual == expected else f", taken as {expected}")


def _unpaired(call: Call, mark: str, remark: str) -> list[str]:
    arguments = [f"    {mark} {_name(name)}: {_show(value)}" for name, value in call.arguments.items()]
    return [f"{mark} {_name(call.name)}: {remark}", *arguments]


def _name(name: Any) -> str:
    """Quoted unless plain, so that a name cannot pose as further lines of the diff."""
    plain = isinstance(name, str) and name.isprintable() and 0 < len(name) <= _VALUE_WIDTH
    return name if plain else _show(name)


def _show(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, default=repr)
    except (TypeError, ValueError, RecursionError):
        return f"(a {type(value).__name__} that cannot be shown)"
    text = text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
