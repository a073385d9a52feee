"""Paired comparison of runs."""

from typing import Any

from tooluse1.api.results import Run, StrPath, load_results
from tooluse1.core.errors import InputError
from tooluse1.stats import paired


class RunComparison(dict[str, Any]):
    """The fields of `compare --json`, by key or as attributes, with those of its one comparison beside them."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def compare(a: Run | StrPath, b: Run | StrPath) -> RunComparison:
    """Test whether two runs of one suite really differ, on the cases that both have.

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


def paired_test(a: Run, b: Run) -> paired.Comparison:
    first, second = a.path or "A", b.path or "B"
    suite, other = a.graded.suite, b.graded.suite
    if suite.name != other.name:
        raise InputError(
            "different_suites",
            f"{first} is a run of {suite.name}, and {second} of {other.name}. Compare runs of one suite.",
        )
    if suite.digest != other.digest:
        raise InputError(
            "different_digests",
            f"{first} and {second} played different cases: their digests are {suite.digest} and {other.digest}. "
            "Run both with the same --variant-seed, or both without one.",
        )
    passes = ({unit: verdict.passed for unit, verdict in run.graded.verdicts.items()} for run in (a, b))
    try:
        return paired.compare(suite, *passes)
    except InputError as error:
        raise InputError(error.code, f"{first} and {second}: {error.message}") from None


def comparisons_json(a: Run, compared: list[tuple[Run, paired.Comparison]]) -> dict[str, Any]:
    entries = [{**_identity(b), **found.to_json()} for b, found in compared]
    return {"suite": a.graded.suite.name, "digest": a.graded.suite.digest, "a": _identity(a), "comparisons": entries}


def _identity(run: Run) -> dict[str, Any]:
    return {"file": run.path and str(run.path), "model": run.model, "complete": run.complete}
