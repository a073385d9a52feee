"""Scripted runners whose results are known in advance, and the gold answers that fail their own checker."""

from collections.abc import Callable, Iterable

from tooluse1.calls.call import Call
from tooluse1.core.episodes import Verdict
from tooluse1.core.suite import STANDARD_PLAY, Check, Suite
from tooluse1.suites.acebench import questions, strict
from tooluse1.suites.acebench.data import AGENT, NORMAL, SPECIAL, Case, Language
from tooluse1.suites.acebench.parse import render
from tooluse1.suites.acebench.rollout import FINISH, Rollout

FAILING_GOLD = {
    "en": {
        "normal_single_turn_parallel_function": "42",
        "normal_multi_turn_user_adjust": "3_0 4_0 13_0 14_0 15_0 15_2 16_0 24_0 29_0 38_0 43_0 45_0 48_0",
        "normal_multi_turn_user_switch": "6_0 8_0 10_1 11_0 15_1 20_0 25_0 31_1 33_0 35_0 40_0 43_0 45_0 45_1",
        "normal_preference": "40",
    },
    "zh": {
        "normal_single_turn_parallel_function": "45 80",
        "normal_multi_turn_user_adjust": "3_0",
        "normal_multi_turn_user_switch": "32_0",
        "normal_similar_api": "2 22",
        "normal_atom_list": "28",
        "normal_atom_object_short": "1",
    },
}
FAILING_MILESTONES = {
    "en": {"agent_multi_step": "0 1 4 5 8 9 11 12 13 14 15 16 17", "agent_multi_turn": "6 8 9 10 11 12 13 14 15"},
    "zh": {"agent_multi_step": "8 9 11 12 13 14 15 16 17", "agent_multi_turn": "6"},
}
"""Tasks that can be solved, but not by sending their milestones as they stand."""


def checks(suite: Suite, language: Language) -> list[Check]:
    """Play each scripted runner, and pair the score that it gets with the one that it must get."""
    normal, special, agent = (
        [case for case in language.cases.values() if case.category in group] for group in (NORMAL, SPECIAL, AGENT)
    )
    gold = {suite.unit(case.id): questions.judge(case, questions.gold_output(case)) for case in normal + special}
    failing_gold = {unit.case for unit, verdict in gold.items() if not verdict.passed}
    failing_paths = {
        case.id for case in agent if not any(_act(language, case, path).passed for path in case.milestones)
    }
    flipped = [
        verdict
        for case in normal
        if case.category == "normal_atom_bool" and _altered(case, _flip) != questions.gold_output(case)
        for verdict in [questions.judge(case, _altered(case, _flip))]
    ]
    return [
        _known_failures("gold answers", normal + special, failing_gold, FAILING_GOLD[language.code]),
        Check("gold answers, strict accuracy", 1.0, suite.summarise(gold).overall.metrics["strict_accuracy"] or 0.0),
        _known_failures("milestones as a script", agent, failing_paths, FAILING_MILESTONES[language.code]),
        Check("booleans flipped, official rule", 1.0, _share(v.passed for v in flipped), "It never compares them."),
        Check("booleans flipped, strict rule", 0.0, _share(v.details["strict"] for v in flipped)),
        Check("wrong function", 0.0, _share(questions.judge(case, _altered(case, _rename)).passed for case in normal)),
        Check("prose only", 0.0, _share(questions.judge(case, "I cannot.").passed for case in normal + special)),
        Check("an agent that never acts", 0.0, _share(_act(language, case, []).passed for case in agent)),
    ]


def _known_failures(name: str, cases: list[Case], failed: set[str], known: dict[str, str]) -> Check:
    """The share that passes. A pass that was not expected counts as a failure, so that surprises cannot cancel out."""
    expected = [f"{category}_{number}" for category, numbers in known.items() for number in numbers.split()]
    surprises = failed.symmetric_difference(expected)
    note = f"{len(expected)} fail the official checker: {', '.join(expected)}."
    if surprises:
        note += f" Not as expected: {', '.join(sorted(surprises))}."
    return Check(name, 1 - len(expected) / len(cases), 1 - (len(expected) + len(surprises)) / len(cases), note)


def _act(language: Language, case: Case, script: list[str]) -> Verdict:
    """Play a task with an agent that follows `script` and then finishes, and a user who only listens."""
    episode, lines = Rollout(language, case, STANDARD_PLAY.max_dialog_turns).play(), iter(script)
    try:
        request = next(episode)
        while True:
            request = episode.send(next(lines, FINISH) if request.speaker == "model" else "Go on.")
    except StopIteration as stop:
        verdict: Verdict = stop.value
        return verdict


def _altered(case: Case, change: Callable[[Call], Call]) -> str:
    return render(map(change, strict.gold_calls(case.answers[0], case.row["function"])))


def _flip(call: Call) -> Call:
    return Call(call.name, {k: not v if isinstance(v, bool) else v for k, v in call.arguments.items()})


def _rename(call: Call) -> Call:
    return Call(f"not_{call.name}", call.arguments)


def _share(passes: Iterable[bool]) -> float:
    results = list(passes)
    return sum(results) / len(results)
