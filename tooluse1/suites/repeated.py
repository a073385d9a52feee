"""A suite that plays each case of another several times, for pass^k and flaky cases."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from tooluse1.core.episodes import Episode, Transcript, Verdict
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Tally, Unit, wilson_bounds
from tooluse1.core.suite import STANDARD_PLAY, Baseline, Panel, PlayOptions, Suite
from tooluse1.core.text import some

MAX_REPEATS = 100
MAX_EVALUATIONS = 1_000_000

_SHARED = (
    *("name", "title", "version", "digest", "grader_version", "about", "definition", "fresh_set", "protocols"),
    *("reasons", "metrics", "breakdown_metrics", "stratum_tag", "standard_max_new_tokens", "play_options"),
    "score_label",
)


@dataclass(frozen=True, slots=True)
class Reliability:
    """How the repeats of each evaluation agree. Evaluations that lack a repeat are left out."""

    repeats: int
    pass_k: list[float]
    """For k from 1, the chance that k repeats of an evaluation all pass."""
    interval: tuple[float, float]
    """The 95% interval of the last of those, with each cluster as one draw."""
    flaky: list[dict[str, Any]]
    """Each `case` and `protocol` that both passed and failed, with how often it `passed`."""

    def lines(self) -> list[str]:
        low, high = self.interval
        fewer = ", ".join(f"pass^{k} {chance:.1%}" for k, chance in enumerate(self.pass_k[:-1][:4], 1))
        flaky = [f"{found['case']} in {found['protocol']} ({found['passed']}/{self.repeats})" for found in self.flaky]
        return [
            f"All {self.repeats} repeats pass (pass^{self.repeats}) on {self.pass_k[-1]:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}); {fewer}.",
            f"{len(flaky)} flaky: {some(flaky, 20)}." if flaky else "No case is flaky.",
        ]


class Repeated(Suite):
    """The second repeat of the case `refund` is the case `refund#2`. All of a case's repeats are in its cluster."""

    def __init__(self, once: Suite, repeats: int) -> None:
        if once.whole_clusters:
            raise InputError("bad_flag", f"{once.name} scores whole dialogues, so it takes no --repeats. Leave it out.")
        if repeats > MAX_REPEATS or repeats * len(once.cases) > MAX_EVALUATIONS:
            raise InputError(
                "too_large", f"--repeats goes up to {MAX_REPEATS}, and to {MAX_EVALUATIONS:,} cases in all. Lower it."
            )
        self.once, self.repeats = once, repeats
        for name in _SHARED:
            setattr(self, name, getattr(once, name, None))
        self._origin = {own: (case, n) for case in once.cases for n, own in enumerate(self._copies([case]))}
        if len(self._origin) < repeats * len(once.cases):
            raise InputError(
                "duplicate_case", "Repeats are named CASE#2 and so on, and a case has such an id. Rename it."
            )
        self.cases = {own: replace(once.cases[case], id=own) for own, (case, _) in self._origin.items()}

    def _copies(self, ids: Iterable[str]) -> list[str]:
        return [f"{case}#{n}" if n > 1 else case for case in ids for n in range(1, self.repeats + 1)]

    def _unit(self, unit: Unit) -> Unit:
        return Unit(self._origin[unit.case][0], unit.protocol)

    def reliability(self, verdicts: Mapping[Unit, Verdict]) -> Reliability | None:
        """None if no evaluation has all of its repeats."""
        outcomes: dict[Unit, list[bool]] = {}
        for unit, verdict in verdicts.items():
            outcomes.setdefault(self._unit(unit), []).append(verdict.passed)
        passes = {unit: sum(found) for unit, found in outcomes.items() if len(found) == self.repeats}
        if not passes:
            return None
        # Of k repeats drawn without replacement, which makes the estimate unbiased.
        chances, pass_k = [1.0] * len(passes), []
        for drawn in range(self.repeats):
            left = self.repeats - drawn
            chances = [chance * max(n - drawn, 0) / left for chance, n in zip(chances, passes.values(), strict=True)]
            pass_k.append(fmean(chances))
        clusters = len({self.once.cases[unit.case].cluster for unit in passes})
        flaky = [unit._asdict() | {"passed": n} for unit, n in passes.items() if 0 < n < self.repeats]
        return Reliability(self.repeats, pass_k, wilson_bounds(pass_k[-1], clusters), flaky)

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        return self.once.play(self._origin[case_id][0], protocol, options)

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        return self.once.present(self._unit(unit), played)

    def in_mode(self, native: bool) -> Suite:
        return self if self.once.in_mode(native) is self.once else self._other_mode

    @cached_property
    def _other_mode(self) -> Suite:
        return Repeated(self.once.in_mode(not self.is_native), self.repeats)

    def stratum_weights(self, strata: Iterable[str]) -> Mapping[str, float]:
        return self.once.stratum_weights(strata)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return {
            key: [replace(tally, cases=frozenset(self._copies(tally.cases))) for tally in parts]
            for key, parts in self.once.tallies().items()
        }

    def detail_metrics(self, verdicts: Mapping[Unit, Verdict]) -> Mapping[str, float | None]:
        """The mean over the repeats."""
        rounds: dict[int, dict[Unit, Verdict]] = {}
        for unit, verdict in verdicts.items():
            rounds.setdefault(self._origin[unit.case][1], {})[self._unit(unit)] = verdict
        found = [self.once.detail_metrics(one) for one in rounds.values()]
        values = {key: [value for one in found if (value := one.get(key)) is not None] for key in found[0]}
        return {key: fmean(known) if known else None for key, known in values.items()}

    def breakdowns(self) -> Mapping[str, Mapping[str, Collection[str]]]:
        axes = self.once.breakdowns().items()
        return {axis: {value: self._copies(ids) for value, ids in values.items()} for axis, values in axes}

    def baselines_for(self, case_ids: Collection[str]) -> list[Baseline]:
        return self.once.baselines_for(list(dict.fromkeys(self._origin[case][0] for case in case_ids)))

    def baselines(self) -> list[Baseline]:
        return self.once.baselines()

    def accepts(self, digest: str) -> bool:
        return self.once.accepts(digest)

    def unranked_reason(self, options: PlayOptions) -> str:
        return f"Each case was played {self.repeats} times, and a ranked run plays it once."

    def caveats(self, options: PlayOptions) -> list[str]:
        return self.once.caveats(options)

    def subsets(self) -> dict[str, list[str]]:
        return {name: self._copies(ids) for name, ids in self.once.subsets().items()}

    def select(self, subsets: Sequence[str] = (), limit: int | None = None) -> list[str]:
        return self._copies(self.once.select(subsets, limit))

    def original(self, case_id: str) -> str:
        return self._origin[case_id][0]


def original(suite: Suite, case_id: str) -> str:
    """The case that this one is a repeat of, or else itself."""
    return suite.original(case_id) if isinstance(suite, Repeated) else case_id


def repeats_of(suite: Suite) -> int:
    return suite.repeats if isinstance(suite, Repeated) else 1


def repeated(suite: Suite, repeats: int | None) -> Suite:
    """`suite`, with each case played so many times."""
    if isinstance(suite, Repeated):
        if suite.repeats == repeats:
            return suite
        suite = suite.once
    return Repeated(suite, repeats) if repeats and repeats > 1 else suite
