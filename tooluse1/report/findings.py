"""What stands out in a graded file. A finding is a count or a tested gap, and names the evaluations behind it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tooluse1.core import refusals
from tooluse1.core.episodes import Verdict
from tooluse1.core.scoring import Unit
from tooluse1.report import gaps
from tooluse1.report.formatting import counted, percent, shorten
from tooluse1.results.grading import Graded

_LANGUAGES = {"en": "English", "ru": "Russian"}
_FEW = 5
"""Fewer evaluations than this show no habit."""
_OFTEN = 0.25
"""The share of its chances at which a kind of mistake is called a habit."""


@dataclass(frozen=True, slots=True)
class Finding:
    key: str
    headline: str
    detail: str
    units: list[Unit]
    mechanical: bool = False
    """A setting or a template may be at fault, rather than the model's judgement."""


def findings(graded: Graded) -> list[Finding]:
    """Those that cost the most come first. A fault of the set-up counts triple, as it is the cheapest to mend."""

    def weight(finding: Finding) -> tuple[int, int, str]:
        failures = sum(not graded.verdicts[unit].passed for unit in finding.units)
        return -failures * (3 if finding.mechanical else 1), -len(finding.units), finding.key

    rules = (_gaps, _token_limit, _calling, _favourite_tool, _same_output, _by_reason, _conversations)
    found = [finding for rule in rules for finding in rule(graded) if finding.units]
    return sorted([*found, *_commonest(graded, found)], key=weight)


def _where(graded: Graded, holds: Callable[[Verdict], object]) -> list[Unit]:
    return [unit for unit, verdict in graded.verdicts.items() if holds(verdict)]


def _habit(units: list[Unit], chances: int) -> bool:
    return len(units) >= max(_FEW, _OFTEN * chances)


def _commonest(graded: Graded, found: list[Finding]) -> Iterator[Finding]:
    """The reason behind most failures, unless another finding is already about that reason alone."""
    failed = _where(graded, lambda verdict: not verdict.passed)
    for reason, count in Counter(graded.verdicts[unit].reason for unit in failed).most_common(1):
        units = [unit for unit in failed if graded.verdicts[unit].reason == reason]
        told = any(set(failed).intersection(finding.units) == set(units) for finding in found)
        if count >= _FEW and count > len(failed) / 2 and not told:
            headline = f"Most failures are of one kind: {graded.suite.reasons[reason].label.lower()}"
            yield Finding("commonest", headline, f"That is {count} of the {len(failed)}.", units)


def _gaps(graded: Graded) -> Iterator[Finding]:
    def loses(gap: gaps.Gap, where: str) -> str:
        return f"Loses {counted(round(100 * (gap.better_score - gap.worse_score)), 'point')} in {where}"

    def scores(gap: gaps.Gap, better: str) -> str:
        return f"It scores {percent(gap.worse_score)} there and {percent(gap.better_score)} in {better}"

    for gap in gaps.protocol_gaps(graded):
        detail = f"{scores(gap, gap.better)}, on the same cases."
        yield Finding(f"protocol-{gap.worse}", loses(gap, gap.worse), detail, gap.units, mechanical=True)
    for gap in gaps.language_gaps(graded):
        worse, better = (_LANGUAGES.get(code, code) for code in (gap.worse, gap.better))
        detail = f"{scores(gap, better)}. The cases differ, but a gap remains within categories."
        yield Finding(f"lang-{gap.worse}", loses(gap, worse), detail, gap.units)
    if weakest := gaps.weakest_category(graded):
        yield Finding("category", f"Weakest in {weakest.worse}", f"{scores(weakest, weakest.better)}.", weakest.units)


def _token_limit(graded: Graded) -> Iterator[Finding]:
    after_call: list[Unit] = []
    others: list[Unit] = []
    for unit, record in graded.records.items():
        if "length" in (record.finish_reasons or [])[: len(record.outputs)]:
            verdict = graded.verdicts[unit]
            matched = verdict.passed and verdict.details.get("f1_counts", [0])[0] > 0
            correct = len(record.outputs) == 1 and (verdict.details.get("args_ok") or matched)
            (after_call if correct else others).append(unit)

    def failing(units: list[Unit]) -> str:
        return f"{sum(not graded.verdicts[unit].passed for unit in units)} of them failed"

    yield Finding(
        "no-stop",
        f"{counted(len(after_call), 'output')} ran to the token limit after a correct call",
        f"Check the stop tokens and the chat template. {failing(after_call)}.",
        after_call,
        mechanical=True,
    )
    yield Finding(
        "token-limit",
        f"{counted(len(others), 'other evaluation' if after_call else 'evaluation')} ran to the token limit",
        f"{failing(others)}. Look for repetition, unfinished thinking or a missing stop token.",
        others,
    )


def _calling(graded: Graded) -> Iterator[Finding]:
    """For suites whose verdicts say whether a call was due: `tool_ok` is None where none was."""
    due = _where(graded, lambda verdict: verdict.details.get("tool_ok") is not None)
    undue = _where(graded, lambda verdict: verdict.details.get("tool_ok", False) is None)
    calling = _where(graded, lambda verdict: verdict.details.get("call_count"))
    silent = [unit for unit in due if graded.verdicts[unit].reason == "no_call"]
    spurious = [unit for unit in undue if graded.verdicts[unit].reason == "spurious_call"]
    if _habit(silent, len(due)):
        never = not calling and len(due) + len(undue) == len(graded.verdicts)
        headline = "Never calls a tool" if never else "Often makes no call when one is needed"
        yield Finding("no-call", headline, f"No call in {len(silent)} of the {len(due)} that need one.", silent)
    if _habit(spurious, len(undue)):
        always = len(calling) == len(graded.verdicts)
        headline = "Always calls a tool" if always else "Often calls a tool when it should not"
        yield Finding("spurious", headline, f"A call in {len(spurious)} of the {len(undue)} that need none.", spurious)


def _favourite_tool(graded: Graded) -> Iterator[Finding]:
    wrong = _where(graded, lambda verdict: verdict.reason == "wrong_tool")
    names = {unit: str(calls[0]["name"]) for unit in wrong if (calls := graded.verdicts[unit].details.get("calls"))}
    for name, count in Counter(names.values()).most_common(1):
        if count >= _FEW and count > len(wrong) / 2:
            detail = f"It is the choice in {count} of the {len(wrong)} calls to a wrong tool."
            units = [unit for unit in wrong if names[unit] == name]
            yield Finding("favourite", f"Reaches for {shorten(name, 40)} when another tool is needed", detail, units)


def _same_output(graded: Graded) -> Iterator[Finding]:
    texts = {
        unit: record.outputs[0].strip()
        for unit, record in graded.records.items()
        if record.outputs and record.outputs[0] is not None
    }
    blank = [u for u, record in graded.records.items() if any(t is not None and not t.strip() for t in record.outputs)]
    if len(blank) >= _FEW:
        detail = "Check the chat template, and that the server returns the answer in `content`."
        yield Finding("empty", f"{len(blank)} evaluations got an empty output", detail, blank, mechanical=True)
    failed = {unit: text for unit, text in texts.items() if text and not graded.verdicts[unit].passed}
    for common, _ in Counter(failed.values()).most_common(1):
        units = [unit for unit, text in failed.items() if text == common]
        if _habit(units, len(graded.verdicts)):
            headline = f"{len(units)} failures open with the very same output"
            yield Finding("same", headline, f"“{shorten(common, 120)}”", units, mechanical=True)


# Key: the reason codes of any suite, the noun that is counted, what befell them, advice, and whether it is mechanical.
_BY_REASON = {
    "format": (
        {"malformed", "pass_malformed", "format_error"},
        "output",
        "could not be parsed as a call",
        "The fault is one of format, and is counted apart from wrong calls.",
        True,
    ),
    "context": (
        {"context_overflow"},
        "evaluation",
        "outgrew the model's context",
        "Each one fails. If a server ran the model, check its context length.",
        True,
    ),
    "refused": (
        {refusals.REASON},
        "evaluation",
        "failed because the server refused",
        "It refused these each time while it answered others. Check its content filter and its tool-call parser.",
        True,
    ),
    "simulator": (
        {"no_simulator"},
        "agent task",
        "had no user simulator",
        "Each one scores zero. Run with --user-model.",
        True,
    ),
    "syntax": (
        {"pass_other_syntax"},
        "correct call",
        "used another protocol's syntax",
        "That passes here, but fails the strict score, and an application may not parse it.",
        False,
    ),
    "official-only": (
        {"official_only"},
        "output",
        "passed only the official rule",
        "The strict figure fails them, and each case says why.",
        False,
    ),
    "lenient": (
        {"lenient_success"},
        "conversation",
        "passed only the lenient rule",
        "A message went to the wrong receiver, or an action came in the wrong turn.",
        False,
    ),
}


def _by_reason(graded: Graded) -> Iterator[Finding]:
    for key, (codes, noun, befell, advice, mechanical) in _BY_REASON.items():
        units = [unit for unit, verdict in graded.verdicts.items() if verdict.reason in codes]
        if passed := sum(graded.verdicts[unit].reason == "pass_malformed" for unit in units):
            advice = f"{len(units) - passed} of them failed, and {passed} passed since no call was due. {advice}"
        yield Finding(key, f"{counted(len(units), noun)} {befell}", advice, units, mechanical)


def _conversations(graded: Graded) -> Iterator[Finding]:
    """For suites whose verdicts count the calls of a conversation, turn by turn."""

    def turns(holds: Callable[[dict], object]) -> list[Unit]:
        return _where(graded, lambda verdict: any(map(holds, verdict.details.get("turns", ()))))

    def some(units: list[Unit]) -> str:
        return counted(len(units), "conversation")

    total = len(graded.verdicts)
    silent = _where(
        graded, lambda v: v.details.get("predictions") == 0 and v.reason not in ("context_overflow", refusals.REASON)
    )
    if _habit(silent, total):
        headline = "Never calls a tool" if len(silent) == total else "Often makes no call at all"
        yield Finding("no-call", headline, f"No call in {len(silent)} of {total} conversations.", silent)
    units = _where(graded, lambda verdict: verdict.details.get("bad_actions"))
    detail = "An action that nobody asked for ran without error, which fails the conversation."
    yield Finding("actions", f"Took an incorrect action in {some(units)}", detail, units)
    units = turns(lambda turn: any(call["failed"] for call in turn["calls"]))
    if _habit(units, total):
        detail = "The call was malformed, or the tool refused its arguments."
        yield Finding("errors", f"A call ended in an error in {some(units)}", detail, units)
    units = turns(lambda turn: turn["capped"])
    detail = "It kept calling without answering the user."
    yield Finding("loops", f"Hit the limit on calls in {some(units)}", detail, units, mechanical=True)
    units = turns(lambda turn: any(call["similar"] for call in turn["calls"]))
    detail = "That test passes almost any fluent text, so read the pairs."
    yield Finding("similar", f"Text matched only by similarity in {some(units)}", detail, units)
