"""Scripted runners on fresh cases: an oracle, one that has memorised the public cases, and an honest one."""

from collections.abc import Sequence

from tooluse1.calls.values.free_text import fold
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Check, Suite
from tooluse1.stats.drop import measure
from tooluse1.suites.tooluse1.data import Case
from tooluse1.suites.tooluse1.fresh.generator import generate
from tooluse1.suites.tooluse1.fresh.templates import Dice
from tooluse1.suites.tooluse1.selftest import Runner, oracle
from tooluse1.suites.tooluse1.verdicts import judge

_SKILL = {"easy": 90, "medium": 70, "hard": 35}
"""How many cases in a hundred the honest runner solves."""


def honest(case: Case, protocol: str) -> str | None:
    """Solves a case or not by its difficulty and the luck of its wording, whether it is public or fresh."""
    return oracle(case, protocol) if Dice(case.user).below(100) < _SKILL[case.difficulty] else "TOOL unknown | a=1"


def memoriser(public: Sequence[Case]) -> Runner:
    """The honest runner, after it has learnt the answer to every public utterance."""
    learnt = {case.user: case for case in public}
    return lambda case, protocol: oracle(learnt[case.user], protocol) if case.user in learnt else honest(case, protocol)


def passes(runner: Runner, cases: Sequence[Case], protocols: Sequence[str]) -> dict[Unit, bool]:
    return {
        Unit(case.id, protocol): judge(case, protocol, runner(case, protocol)).passed
        for protocol in protocols
        for case in cases
    }


def checks(suite: Suite, public: Sequence[Case], seeds: int) -> list[Check]:
    """Check that the sets of so many seeds are solvable and new, and that only memorising is marked."""
    known = {fold(case.user) for case in public}
    verdicts: list[bool] = []
    repeats = 0
    for seed in range(seeds):
        cases = generate(seed).cases
        # The protocols take turns, which keeps this quick.
        verdicts += passes(oracle, cases, [suite.protocols[seed % len(suite.protocols)]]).values()
        repeats += sum(fold(case.user) in known for case in cases)

    def marked(runner: Runner) -> float:
        on_public, on_fresh = (passes(runner, cases, suite.protocols) for cases in (public, generate(0).cases))
        return float(measure(suite, on_public, on_fresh).marked)

    return [
        Check(f"fresh cases: oracle on {seeds} seed{'s' * (seeds > 1)}", 1.0, sum(verdicts) / len(verdicts)),
        Check("fresh cases: public utterances repeated", 0.0, float(repeats)),
        Check("fresh cases: a memoriser is marked", 1.0, marked(memoriser(public)), "1 is marked, 0 is not"),
        Check("fresh cases: an honest runner is marked", 0.0, marked(honest)),
    ]
