"""Scripted runners on a user's suite. Loading it has already checked the file."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, repeat

from tooluse1.calls import FORMATS, Call, NativeFormat
from tooluse1.core.episodes import Verdict
from tooluse1.core.suite import NATIVE, Check, Suite
from tooluse1.core.text import some
from tooluse1.suites.cases.definition import Case
from tooluse1.suites.cases.examples import Examples
from tooluse1.suites.cases.schemas import ArgumentSchema
from tooluse1.suites.cases.values import holds_all


def ideal_calls(case: Case, schemas: Mapping[str, ArgumentSchema]) -> list[Call] | None:
    """Calls that pass a case, or None if no valid values could be made up for what it leaves open."""
    calls = []
    for wanted in case.expect.wanted:
        arguments = Examples(schemas[wanted.name]).arguments(wanted.arguments)
        if schemas[wanted.name].fault(arguments) or not holds_all(wanted.arguments, arguments):
            return None
        calls.append(Call(wanted.name, arguments))
    return calls


def outputs(case: Case, calls: list[Call], protocol: str) -> Iterator[str]:
    """What a model writes to make these calls, one a turn where the case goes on, and then to reply."""
    turns = [[call] for call in calls] if case.results is not None else [calls] * bool(calls)
    texts = [
        NativeFormat().render_calls(turn) if protocol == NATIVE else "\n".join(map(FORMATS[protocol].render_call, turn))
        for turn in turns
    ]
    return chain(texts, repeat(" ".join([*case.expect.says, "Which one?" if case.expect.asks else "Done."])))


def _verdict(suite: Suite, case: Case, calls: list[Call], protocol: str) -> Verdict:
    episode = suite.play(case.id, protocol)
    next(episode)
    texts = outputs(case, calls, protocol)
    while True:
        try:
            episode.send(next(texts))
        except StopIteration as stop:
            verdict: Verdict = stop.value
            return verdict


def checks(suite: Suite, cases: list[Case], schemas: Mapping[str, ArgumentSchema]) -> list[Check]:
    ideal = {case.id: calls for case in cases if (calls := ideal_calls(case, schemas)) is not None}
    playable = [case for case in cases if case.id in ideal]

    def check(name: str, expected: float, played: list[Case], protocol: str, script: Callable, note: str = "") -> Check:
        verdicts = {case.id: _verdict(suite, case, script(case), protocol) for case in played}
        failed = [f"{case} ({verdict.explanation})" for case, verdict in verdicts.items() if not verdict.passed]
        if failed and expected == 1:
            note = f"It fails {some(failed, 3, '; ')}."
        return Check(name, expected, (len(played) - len(failed)) / len(played), note)

    found = []
    if playable:
        left_out = [case.id for case in cases if case.id not in ideal]
        note = f"No valid values could be made up for {some(left_out)}, so it leaves them out." * bool(left_out)
        found.append(check("Expected calls, native", 1.0, playable, NATIVE, lambda case: ideal[case.id], note))
        found.append(check("Expected calls, json", 1.0, playable, "json", lambda case: ideal[case.id]))
    used = {call.name for case in cases for call in case.expect.wanted}
    unused = [name for name in schemas if name not in used]
    note = f"No case expects a call to {some(unused, 8)}." * bool(unused)
    found.append(check("Never calls", suite.baselines()[0].score, cases, NATIVE, lambda case: [], note))
    unknown = Call(max(schemas, key=len) + "_", {})
    return [*found, check("Calls an unknown tool", 0.0, cases, NATIVE, lambda case: [unknown])]
