"""Judge the one output of a normal or special case."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tooluse1.episodes import Verdict
from tooluse1.matching import Matching
from tooluse1.matching.audit import f1_counts, pair_up
from tooluse1.suites.acebench import official, strict
from tooluse1.suites.acebench.data import MULTI_TURN, SPECIAL, Case
from tooluse1.suites.acebench.parse import Call, FormatError, first_list, parse_calls, render
from tooluse1.suites.acebench.verdicts import OVERFLOW, Finding, show

Rule = Callable[[Sequence[Call], Mapping[str, Any], Sequence[official.Schema]], Finding | None]

PHRASES = {
    "special_incomplete": "Missing necessary parameters",
    "special_error_param": "There is incorrect value",
    "special_irrelevant": "the limitations of the function",
}


def judge(case: Case, output: str | None) -> Verdict:
    if case.category in SPECIAL:
        return (OVERFLOW if output is None else _special(case, output)).verdict()
    finding = OVERFLOW if output is None else _normal(case, output)
    return finding.verdict(f1_counts=f1_counts(pairing(case, output)))


def pairing(case: Case, output: str | None) -> Matching:
    """A normal output's calls beside those of the nearest right answer, with values compared strictly."""
    try:
        calls = read_calls(case, output or "", keep_whitespace=True)
    except FormatError:
        calls = []
    pairings = [
        pair_up(calls, strict.gold_calls(answer, case.row["function"]), lambda _, __, a, b: strict.same(a, b), "lower")
        for answer in case.answers
    ]
    return max(pairings, key=lambda matching: sum(len(pair.equal) + pair.exact for pair in matching.pairs))


def read_calls(case: Case, output: str, *, keep_whitespace: bool = False) -> list[Call]:
    """The calls in an output. Officially, a multi-turn output loses all its whitespace, inside strings too."""
    if case.category not in MULTI_TURN:
        return parse_calls(first_list(output))
    return parse_calls(output.strip() if keep_whitespace else "".join(output.split()))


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


def _normal(case: Case, output: str) -> Finding:
    by_official = _fault(case, output, official.mismatch, keep_whitespace=False)
    by_strict = _fault(case, output, strict.mismatch, keep_whitespace=True)
    if by_official and by_strict:
        return by_official
    if by_official:
        return Finding("strict_only", f"gave the gold answer, but as officially read it {by_official.sentence}")
    if by_strict:
        return Finding("official_only", f"passes the official rule, but {by_strict.sentence}")
    return Finding("correct", "made the expected calls")


def _fault(case: Case, output: str, rule: Rule, *, keep_whitespace: bool) -> Finding | None:
    try:
        calls = read_calls(case, output, keep_whitespace=keep_whitespace)
    except FormatError as error:
        return Finding("format_error", f"wrote an output that {error}")
    findings = [rule(calls, answer, case.row["function"]) for answer in case.answers]
    return findings[0] if all(findings) else None
