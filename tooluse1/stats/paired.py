"""Whether two runs of one suite really differ, and where. Every difference is B's score minus A's."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Z_95, Unit
from tooluse1.core.suite import NATIVE, Suite
from tooluse1.stats.formulas import ALPHA, Z_POWER_80, Flags, Floats, effective_draws, holm, mcnemar, tango_bounds
from tooluse1.stats.scores import Scale


class Differences(NamedTuple):
    difference: Floats
    low: Floats
    high: Floats
    p_value: Floats
    detectable: Floats


def differences(scale: Scale, a: Flags, b: Flags) -> Differences:
    """Compare each row of `b` with the same row of `a`. The interval leaves out zero exactly when p is below 0.05."""
    gains = scale.points(b) - scale.points(a)
    difference = np.clip(gains @ scale.point, -1, 1)
    # Gains and losses that cancel must not leave a sign behind.
    difference[np.abs(difference) < 1e-12] = 0.0
    discordance = np.minimum(np.abs(gains) @ scale.point, 1)
    draws = effective_draws(discordance - difference**2, scale.variance(gains), scale.clusters)
    p_value = mcnemar(difference, discordance, draws, np.count_nonzero(gains, axis=1))
    low, high = tango_bounds(difference, discordance, draws)
    unsure = p_value >= ALPHA
    low, high = np.where(unsure, np.minimum(low, 0), low), np.where(unsure, np.maximum(high, 0), high)
    # Runs that agree everywhere would still have to differ in about eight clusters to be told apart.
    z = Z_95 + Z_POWER_80
    detectable = np.clip(z * np.sqrt(discordance / draws), min(z**2 / scale.clusters, 1), 1)
    return Differences(difference, low, high, p_value, detectable)


@dataclass(frozen=True, slots=True)
class Differing:
    case: str
    protocol: str
    a: bool
    b: bool
    """Whether B passed."""


@dataclass(frozen=True, slots=True)
class Part:
    """The comparison within one protocol, or one value of a tag."""

    score_a: float
    score_b: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    """After Holm's correction for looking at every part."""
    contribution: float
    """How much of the whole difference arose here. The parts of one axis sum to it, unless a case is in several."""
    units: int


@dataclass(frozen=True, slots=True)
class Comparison:
    score_a: float
    score_b: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    detectable: float
    """The smallest true difference that would be found four times in five, for runs that disagree this often."""
    units: int
    """How many evaluations both runs have. Every figure is for these alone."""
    clusters: int
    only_a: int
    only_b: int
    """How many evaluations were left out because only B has them."""
    cases: list[Differing]
    breakdowns: dict[str, dict[str, Part]]
    native: Literal["a", "b"] | None = None
    """The native run, if the other is prompted. The two are then paired by case, and `units` are the prompted run's."""

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA

    @property
    def verdict(self) -> Literal["better", "worse", "no_difference"]:
        """What the data shows of B. "no_difference" means that none was shown, not that there is none."""
        if not self.significant:
            return "no_difference"
        return "better" if self.difference > 0 else "worse"

    def sentence(self, a: str = "A", b: str = "B") -> str:
        low, high = (points(bound) for bound in self.interval)
        figures = f"{points(self.difference)} points (95% interval {low} to {high}, {p_text(self.p_value)})"
        finding = f"significantly {self.verdict} than" if self.significant else "not significantly different from"
        return f"{b} is {finding} {a}: {figures}. {self.pairing(a, b)}".strip()

    def pairing(self, a: str = "A", b: str = "B") -> str:
        """How a native run was paired with a prompted one, or nothing for two of one mode."""
        if self.native is None:
            return ""
        native, prompted = (a, b) if self.native == "a" else (b, a)
        return f"{native} used native tool calling and {prompted} was prompted, so they are paired by case."

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "significant": self.significant, **asdict(self)}


def points(difference: float) -> str:
    return f"{100 * difference:+.1f}" if difference else "0.0"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def compare(suite: Suite, a: Mapping[Unit, bool], b: Mapping[Unit, bool], *, breakdowns: bool = True) -> Comparison:
    """Compare two runs, given as whether each unit passed, on the units that both have.

    Against a prompted run, a native run's verdict on a case is paired with each protocol's verdict on that case.
    """
    a_native, b_native = (any(unit.protocol == NATIVE for unit in run) for run in (a, b))
    suite = suite.in_mode(a_native and b_native)
    a, b = _spread(a, b) if a_native > b_native else a, _spread(b, a) if b_native > a_native else b
    every = suite.units()
    shared = [unit for unit in every if unit in a and unit in b]
    if not shared:
        raise InputError(
            "nothing_shared",
            "The two runs have no case in common in any one protocol. Run both on the same cases and protocols.",
        )
    passed = np.array([[run.get(unit, False) for unit in every] for run in (a, b)], bool)
    scale = Scale(suite, shared)
    score_a, score_b = scale.score(passed).tolist()
    difference, low, high, p_value, detectable = (found.item() for found in differences(scale, passed[:1], passed[1:]))
    return Comparison(
        score_a=score_a,
        score_b=score_b,
        difference=difference,
        interval=(low, high),
        p_value=p_value,
        detectable=detectable,
        units=len(shared),
        clusters=len(scale.point),
        only_a=len(a) - len(shared),
        only_b=len(b) - len(shared),
        cases=[Differing(*unit, bool(a[unit]), bool(b[unit])) for unit in shared if a[unit] != b[unit]],
        breakdowns=_breakdowns(suite, shared, scale, passed) if breakdowns else {},
        native=None if a_native == b_native else "a" if a_native else "b",
    )


def _spread(native: Mapping[Unit, bool], prompted: Mapping[Unit, bool]) -> dict[Unit, bool]:
    """A native run's verdicts under the prompted run's units. Cases that the prompted run lacks keep their own."""
    cases = {unit.case for unit in prompted}
    spread = {unit: native[own] for unit in prompted if (own := Unit(unit.case, NATIVE)) in native}
    return spread | {unit: passed for unit, passed in native.items() if unit.case not in cases}


def _breakdowns(suite: Suite, shared: Sequence[Unit], whole: Scale, passed: Flags) -> dict[str, dict[str, Part]]:
    groups: dict[tuple[str, str], list[Unit]] = {}
    for unit in shared:
        protocol = {"protocol": unit.protocol} if len(suite.protocols) > 1 else {}
        for key in (*protocol.items(), *suite.cases[unit.case].labels):
            groups.setdefault(key, []).append(unit)
    credited = whole.points(passed)[:, whole.cluster_of] if suite.whole_clusters else passed.astype(np.int16)
    gains = (credited[1] - credited[0]) * whole.unit_weights
    parts = []
    for units in groups.values():
        scale = Scale(suite, units)
        score_a, score_b = scale.score(passed).tolist()
        difference, low, high, p_value, _ = (found.item() for found in differences(scale, passed[:1], passed[1:]))
        contribution = round(float(gains[scale.cluster_of >= 0].sum()), 14) + 0.0
        parts.append(Part(score_a, score_b, difference, (low, high), p_value, False, contribution, len(units)))
    found: dict[str, dict[str, Part]] = {}
    significant = holm(np.array([part.p_value for part in parts])).tolist()
    for (axis, value), part, stands in zip(groups, parts, significant, strict=True):
        found.setdefault(axis, {})[value] = replace(part, significant=stands)
    return found
