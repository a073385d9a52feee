"""Judge the one output of a normal or special case."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tooluse1.calls import Call, CallFormat
from tooluse1.calls.formats import served, thinking
from tooluse1.core.episodes import Verdict
from tooluse1.matching import Matching
from tooluse1.matching.figures import f1_counts, pair_up
from tooluse1.suites.acebench import native, official, strict
from tooluse1.suites.acebench.data import MULTI_TURN, SPECIAL, Case
from tooluse1.suites.acebench.parse import FormatError, first_list, parse_calls, render
from tooluse1.suites.acebench.verdicts import OVERFLOW, STRICT_PASSES, Finding, show

Reading = list[Call] | Finding
"""The calls in an output, or why there are none."""
Rule = Callable[[Sequence[Call], Mapping[str, Any], Sequence[official.Schema]], Finding | None]

PHRASES = {
    "special_incomplete": "Missing necessary parameters",
    "special_error_param": "There is incorrect value",
    "special_irrelevant": "the limitations of the function",
}


def judge(case: Case, output: str | None, form: CallFormat | None = None) -> Verdict:
    """`form` is the format of a native run."""
    if case.category in SPECIAL:
        answer = thinking.strip(served.split(output)[0]) if form and output else output
        return (OVERFLOW if answer is None else _special(case, answer)).verdict()
    officially, strictly = readings(case, output or "", form)
    finding = OVERFLOW if output is None else _normal(case, officially, strictly)
    if finding.reason in STRICT_PASSES and isinstance(strictly, list):
        return finding.verdict(f1_counts=[len(strictly), 0, 0, sum(len(call.arguments) for call in strictly), 0, 0])
    return finding.verdict(f1_counts=f1_counts(pairing(case, strictly)))


def readings(case: Case, output: str, form: CallFormat | None = None) -> tuple[Reading, Reading]:
    """An output as the official and the strict rule read it. The first deletes all whitespace in multi-turn cases."""
    if form:
        found = form.parse(output, native.tools(case))
        fault = "attempted a call that could not be parsed" if found.malformed else "made no call"
        calls = found.calls if found.calls and not found.malformed else Finding("format_error", fault)
        return calls, calls
    if case.category in MULTI_TURN:
        return _read("".join(output.split()), extract=False), _read(output.strip(), extract=False)
    reading = _read(output, extract=True)
    return reading, reading


def pairing(case: Case, reading: Reading) -> Matching:
    """The calls beside those of the nearest right answer, with values compared strictly."""
    calls = [] if isinstance(reading, Finding) else reading
    pairings = [
        pair_up(calls, strict.gold_calls(answer, case.row["function"]), lambda _, __, a, b: strict.same(a, b), "lower")
        for answer in case.answers
    ]
    return nearest(pairings)


def nearest(pairings: list[Matching]) -> Matching:
    return max(pairings, key=lambda matching: sum(len(pair.equal) + pair.exact for pair in matching.pairs))


def required_texts(case: Case) -> list[str]:
    """All that a special case's output must contain, starting with the category's set phrase."""
    texts = [PHRASES[case.category]]
    if case.category == "special_incomplete":
        texts += [text for api, parameters in case.gold.items() for text in (api, *parameters)]
    elif case.category == "special_error_param":
        texts += [value for values in case.gold.values() for value in values]
    return texts


def gold_output(case: Case) -> str:
    """The right answer, written out."""
    if case.category in SPECIAL:
        return " ".join(required_texts(case))
    return render(strict.gold_calls(case.answers[0], case.row["function"]))


def _special(case: Case, output: str) -> Finding:
    phrase, *details = required_texts(case)
    if phrase not in output:
        return Finding("problem_not_reported", f"did not say {phrase!r}")
    if missing := [text for text in details if text not in output]:
        return Finding("wrong_diagnosis", f"reported the problem without naming {show(missing[0])}")
    return Finding("correct", "reported the problem as expected")


def _read(text: str, *, extract: bool) -> Reading:
    try:
        return parse_calls(first_list(text) if extract else text)
    except FormatError as error:
        return Finding("format_error", f"wrote an output that {error}")


def _normal(case: Case, officially: Reading, strictly: Reading) -> Finding:
    by_official, by_strict = _fault(case, officially, official.mismatch), _fault(case, strictly, strict.mismatch)
    if by_official and by_strict:
        return by_official
    if by_official:
        return Finding("strict_only", f"gave the gold answer, but as officially read it {by_official.sentence}")
    if by_strict:
        return Finding("official_only", f"passes the official rule, but {by_strict.sentence}")
    return Finding("correct", "made the expected calls")


def _fault(case: Case, reading: Reading, rule: Rule) -> Finding | None:
    if isinstance(reading, Finding):
        return reading
    findings = [rule(reading, answer, case.row["function"]) for answer in case.answers]
    return findings[0] if all(findings) else None
