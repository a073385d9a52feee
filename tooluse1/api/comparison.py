"""Paired comparison of runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tooluse1.api.results import Run, StrPath, load_results
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.report.layers import diagnose
from tooluse1.results.differences import differences, same_cases
from tooluse1.results.gate import GateCheck, finished_check
from tooluse1.stats import paired
from tooluse1.suites.repeated import original, repeats_of


class RunComparison(dict[str, Any]):
    """The fields of `compare --json`, by key or as attributes, with those of its one comparison beside them."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def compare(a: Run | StrPath, b: Run | StrPath) -> RunComparison:
    """Test whether two runs of one suite really differ, on the cases that both have.

    Runs of your own suite compare even if its tools or system prompt were edited, and `differences` says what was.
    For a local and a served run of one model, `deployment` says which layer differs: template, parser or weights.

    Args:
        a: The baseline: a run, or the path of its results file.
        b: The run to compare with it. A difference is B's score minus A's.

    >>> small, large = (f"data/results/SmolLM2-{size}-Instruct.tooluse1.json" for size in ("135M", "1.7B"))
    >>> found = compare(small, large)
    >>> found.verdict, found.p_value < 0.001
    ('better', True)
    """
    first, second = as_run(a), as_run(b)
    document = comparisons_json(first, [(second, paired_test(first, second))])
    return RunComparison(document | document["comparisons"][0])


def as_run(given: Run | StrPath) -> Run:
    """An error names the file, since there are several."""
    try:
        return given if isinstance(given, Run) else load_results(given)
    except InputError as error:
        raise InputError(error.code, f"{given}: {error.message}") from None


def paired_test(a: Run, b: Run, b_passes: bool | None = None) -> paired.Comparison:
    """`b_passes` replaces every verdict of B, to ask what these cases could show at most."""
    first, second = shared_passes([a, b])
    if b_passes is not None:
        second = dict.fromkeys(second, b_passes)
    try:
        found = paired.compare(a.graded.suite, first, second)
    except InputError as error:
        raise InputError(error.code, f"{a.path or 'A'} and {b.path or 'B'}: {error.message}") from None
    edited_a, edited_b = len(a.graded.verdicts) - len(first), len(b.graded.verdicts) - len(second)
    return replace(found, only_a=found.only_a + edited_a, only_b=found.only_b + edited_b)


def shared_passes(runs: Sequence[Run]) -> list[dict[Unit, bool]]:
    """Whether each run passed each of its evaluations, without the cases that were edited between the runs."""
    passes = [{unit: verdict.passed for unit, verdict in run.graded.verdicts.items()} for run in runs]
    for other in runs[1:]:
        if (same := _same_cases(runs[0], other)) is not None:
            passes = [
                {unit: passed for unit, passed in found.items() if original(run.graded.suite, unit.case) in same}
                for run, found in zip(runs, passes, strict=True)
            ]
    return passes


def _same_cases(a: Run, b: Run) -> set[str] | None:
    """None where both played one version of one suite."""
    first, second = a.path or "A", b.path or "B"
    suite, other = a.graded.suite, b.graded.suite
    if repeats_of(suite) != repeats_of(other):
        raise InputError(
            "different_repeats",
            f"{first} has {repeats_of(suite)} and {second} {repeats_of(other)} of each case, so they cannot be paired. "
            "Run both with the same --repeats.",
        )
    definition, edited = (getattr(side, "definition", None) for side in (suite, other))
    if (suite.name, suite.digest) == (other.name, other.digest):
        return None
    if definition and edited and (same := same_cases(definition, edited)):
        return same
    if suite.name != other.name:
        raise InputError(
            "different_suites",
            f"{first} is a run of {suite.name}, and {second} of {other.name}. Compare runs of one suite.",
        )
    advice = (
        "No case has the same id, messages and expectation in both. Run both on the same cases."
        if definition
        else "Run both with the same --variant-seed, or both without one."
    )
    raise InputError(
        "different_digests",
        f"{first} and {second} played different cases: their digests are {suite.digest} and {other.digest}. {advice}",
    )


def gate(
    a: Run, b: Run, found: paired.Comparison, *, if_worse: bool, if_part_worse: bool, margin: float | None
) -> list[GateCheck]:
    """The checks that B has to pass against A. Each keyword is a flag of `compare`."""
    checks = [
        replace(finished_check(run.graded, str(run.path or label)), name=f"{label} finished")
        for label, run in (("A", a), ("B", b))
    ]
    if if_worse:
        worse = found.verdict == "worse"
        checks.append(
            GateCheck("not worse", not worse, f"{'S' if worse else 'Not s'}ignificantly worse than {a.path}: {b.path}.")
        )
    if if_part_worse:
        parts = worse_parts(found)
        checks.append(
            GateCheck("no part worse", not parts, f"Significantly worse in {b.path}: {', '.join(parts) or 'no part'}.")
        )
    if margin is not None:
        low = found.interval[0]
        message = (
            f"{b.path} may be {max(-100 * low, 0):.1f} points below {a.path}, by the 95% interval, and the margin is "
            f"{100 * margin:g}. More cases narrow the interval."
        )
        checks.append(GateCheck("within the margin", low >= -margin, message))
    return checks


def can_show_worse(a: Run, b: Run) -> bool:
    """Whether B would be significantly worse even if it failed every case that the two share."""
    return paired_test(a, b, b_passes=False).verdict == "worse"


def unguarded_parts(a: Run, b: Run) -> list[str]:
    """The parts with passes in A that would not be significantly worse even if B failed every case."""
    return [
        f"{axis}: {value}"
        for axis, parts in paired_test(a, b, b_passes=False).breakdowns.items()
        for value, part in parts.items()
        if part.score_a and not part.significant
    ]


def worse_parts(found: paired.Comparison) -> list[str]:
    return [
        f"{axis}: {value} ({part.score_a:.0%} to {part.score_b:.0%})"
        for axis, parts in found.breakdowns.items()
        for value, part in parts.items()
        if part.significant and part.difference < 0
    ]


def comparisons_json(a: Run, compared: list[tuple[Run, paired.Comparison]]) -> dict[str, Any]:
    entries = [
        _identity(b)
        | found.to_json()
        | {"differences": differences(a.graded, b.graded), "deployment": _deployment(a, b)}
        for b, found in compared
    ]
    return {"suite": a.graded.suite.name, "digest": a.graded.suite.digest, "a": _identity(a), "comparisons": entries}


def _deployment(a: Run, b: Run) -> dict[str, Any] | None:
    found = diagnose(a.graded, b.graded)
    return found.to_json() if found else None


def _identity(run: Run) -> dict[str, Any]:
    return {"file": run.path and str(run.path), "model": run.model, "complete": run.complete}
