"""Playing one case: a single turn, or with `results` as many as the model's calls lead to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tooluse1.calls import Call, CallFormat
from tooluse1.calls.tool import Toolbox
from tooluse1.core.episodes import ChatRequest, Episode
from tooluse1.suites.cases import mocks, pairing, prompts
from tooluse1.suites.cases.definition import Case
from tooluse1.suites.cases.schemas import ArgumentSchema
from tooluse1.suites.cases.verdicts import Conduct, judge

SPARE_TURNS = 8
"""How many turns a case may take beyond one for each expected call."""


def play(
    case: Case, form: CallFormat, opening: ChatRequest, tools: Toolbox, schemas: Mapping[str, ArgumentSchema]
) -> Episode:
    messages = [*opening.messages, *prompts.conversation(case, form)]
    conduct, answered = Conduct(case.expect, schemas), Counter[str]()
    for _ in range(turns := len(case.expect.wanted) + SPARE_TURNS):
        output = yield replace(opening, messages=messages)
        if output is None:
            conduct.stopped = "context_overflow", "the prompt did not fit the model's context"
            break
        turn = form.parse(output, tools)
        conduct.add(turn)
        if case.results is None or not _goes_on(conduct, turn.calls, case.results):
            break
        results = []
        for call in turn.calls:
            results.append(
                mocks.answer(case.results.get(call.name, mocks.UNMOCKED), call.arguments, answered[call.name])
            )
            answered[call.name] += 1
        messages = messages + prompts.exchange(form, turn.prose, turn.calls, results, len(messages))
    else:
        conduct.stopped = "endless", f"was still calling tools after {turns} turns"
    return judge(conduct)


def _goes_on(conduct: Conduct, calls: Sequence[Call], results: Mapping[str, object]) -> bool:
    """It ends at a reply, at a fault that nothing can mend, or at an unmocked call with nothing left to check."""
    expect = conduct.expect
    if conduct.stopped or not calls:
        return False
    made, wanted = Counter(one.call.name for one in conduct.made), Counter(call.name for call in expect.wanted)
    if any(not pairing.is_free(name, expect) for name in made - wanted):
        return False
    # A case that only forbids calls has no last call to wait for.
    to_come = wanted - made or expect.asks or expect.says or (expect.never and not wanted)
    return all(call.name in results for call in calls) or bool(to_come)
