"""Many runs of one suite side by side, such as the checkpoints of a training run."""

from collections.abc import Sequence

from tooluse1.api.comparison import shared_passes
from tooluse1.api.results import Run
from tooluse1.core.errors import InputError
from tooluse1.report.curve import Point
from tooluse1.stats.paired import Comparison
from tooluse1.stats.scores import clustered_interval


def points(runs: Sequence[Run], against_first: Sequence[Comparison]) -> tuple[list[Point], int]:
    """A point for each run, and how many evaluations of the first run the scores are for."""
    passes = shared_passes(runs)
    # By case, so that a native run can stand beside a prompted one.
    cases = set.intersection(*({unit.case for unit in found} for found in passes))
    modes = {run.graded.suite.is_native for run in runs}
    protocols = set.intersection(*({unit.protocol for unit in found} for found in passes))
    passes = [
        {u: passed for u, passed in found.items() if u.case in cases and (len(modes) > 1 or u.protocol in protocols)}
        for found in passes
    ]
    if not all(passes):
        raise InputError("nothing_shared", "No evaluation is in every file. Compare them in pairs, or add --details.")
    found = [
        Point(label, run.graded.suite.weighting.score(own), clustered_interval(run.graded.suite, own), comparison)
        for label, run, own, comparison in zip(_labels(runs), runs, passes, [None, *against_first], strict=True)
    ]
    return found, len(passes[0])


def _labels(runs: Sequence[Run]) -> list[str]:
    """The models' names, or the files' where those do not tell the runs apart."""
    paths = [run.path for run in runs if run.path]
    choices = [run.model for run in runs], [path.name.removesuffix(".json") for path in paths]
    return next((names for names in choices if len(set(names)) == len(runs)), [str(run.path) for run in runs])
