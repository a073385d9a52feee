"""Playing a multi-turn case: the model acts on simulators, whose state is checked after each turn."""

import ast
from collections.abc import Generator, Iterable, Sequence
from functools import cache
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import thinking
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.python_calls import callee
from tooluse1.core.episodes import ChatRequest, Episode, Message, Verdict
from tooluse1.core.text import well_formed
from tooluse1.suites.bfcl.data import Case
from tooluse1.suites.bfcl.parse import TooCostly
from tooluse1.suites.bfcl.prompts import Offer, Prompts, results_message
from tooluse1.suites.bfcl.reading import Reading, read
from tooluse1.suites.bfcl.sandbox import Invocation, Session
from tooluse1.suites.bfcl.verdicts import NO_OUTPUT, verdict

MAX_STEPS = 21
"""Upstream's limit is 20, which it tests only after the next step has run."""

_NESTED = "Error during execution: an argument must be a plain value, not a call"


class Conversation:
    """Every turn is played even after one has failed, as upstream does, so outputs do not depend on the checker."""

    def __init__(self, case: Case, prompts: Prompts, session: Session, native: CallFormat | None) -> None:
        self._case, self._prompts, self._session, self._native = case, prompts, session, native
        self._messages: list[Message] = []
        self._steps: list[list[list[str]]] = []
        """For each turn, what the calls of each output returned."""
        self._failure: Verdict | None = None

    def play(self) -> Episode:
        try:
            ending = yield from self._turns()
        except TooCostly as error:
            ending = self._failed("too_costly", f"the calls ask for {error}")
        ending.details["steps"] = self._steps
        return ending

    def _turns(self) -> Episode:
        for turn, gold in enumerate(self._case.gold):
            # A prompted model is told of a new function in a message, and its system prompt stays as it was.
            offer = self._prompts.offer(self._case, turn if self._native else 0)
            self._messages += self._prompts.opening(self._case, turn, offer, bool(self._native))
            steps: list[list[str]] = []
            self._steps.append(steps)
            last = yield from self._turn(offer, steps)
            if last is None:
                return self._failure or self._failed("context_overflow", NO_OUTPUT)
            # Officially a conversation that is cut off in its last turn is still checked.
            if last.calls and turn + 1 < len(self._case.gold):
                return self._failed("step_limit", f"the model was still making calls after {MAX_STEPS} steps")
            if gold and not self._failure:
                self._failure = self._check(gold, any(steps), last)
        return self._failure or verdict("correct", f"state and results were right after all {len(self._steps)} turns")

    def _turn(self, offer: Offer, steps: list[list[str]]) -> Generator[ChatRequest, str | None, Reading | None]:
        """Returns how the turn's last output was read, or None if there was no output."""
        while True:
            output = yield offer.request(self._messages, bool(self._native))
            if output is None:
                return None
            found = read_step(output, offer, self._native)
            steps.append(results := self._act(found.calls))
            self._messages += self._exchange(output, found, results)
            if not found.calls or len(steps) == MAX_STEPS:
                return found

    def _act(self, calls: Sequence[Call]) -> list[str]:
        nested = [not self._native and _holds_call(call.arguments.values()) for call in calls]
        made = [(call.name, (), dict(call.arguments)) for call, skip in zip(calls, nested, strict=True) if not skip]
        results = iter(self._session.act(made) if made else ())
        return [_NESTED if skip else well_formed(next(results)) for skip in nested]

    def _exchange(self, output: str, found: Reading, results: list[str]) -> list[Message]:
        if not found.calls:
            return [{"role": "assistant", "content": found.prose if self._native else thinking.strip(output)}]
        if not self._native:
            return [{"role": "assistant", "content": thinking.strip(output)}, results_message(found.calls, results)]
        said, *told = self._native.exchange(found.calls, results, len(self._messages))
        return [said | {"content": found.prose or said["content"]}, *told]

    def _check(self, gold: list[str], acted: bool, last: Reading) -> Verdict | None:
        if not acted:
            why = f" (the output {last.fault})" if last.fault else ""
            return self._failed("no_call", f"no call was made{why}, expected {', '.join(gold)}")
        found = self._session.check([gold_call(text) for text in gold])
        if "state" in found:
            place, value, expected = found["state"][0]
            return self._failed("wrong_state", f"{place} is {value}, expected {expected}", **found)
        if "missing" in found:
            index, result = found["missing"][0]
            return self._failed("missing_result", f"no call returned {result}, as {gold[index]} does", **found)
        return None

    def _failed(self, reason: str, sentence: str, **details: Any) -> Verdict:
        turn = len(self._steps)
        return verdict(reason, well_formed(f"in turn {turn}, {sentence}"), turn=turn, **details)


def read_step(output: str, offer: Offer, native: CallFormat | None) -> Reading:
    """An output that gives no calls ends its turn. Raises `TooCostly`."""
    found = read(output, offer, native)
    if not native and any(_holds_empty(call.arguments.values()) for call in found.calls):
        return Reading(fault="has an empty object as an argument, on which the official decoder fails")
    return found


@cache
def gold_call(text: str) -> Invocation:
    node = ast.parse(text.strip(), mode="eval").body
    assert isinstance(node, ast.Call)
    named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
    return callee(node), tuple(map(ast.literal_eval, node.args)), named


def _holds_call(values: Iterable[Any]) -> bool:
    """The decoder gives a nested call as an object of objects, and upstream would run any such object."""
    objects = (value for value in values if isinstance(value, dict))
    return any(all(isinstance(item, dict) for item in one.values()) or _holds_call(one.values()) for one in objects)


def _holds_empty(values: Iterable[Any]) -> bool:
    objects = [value for value in values if isinstance(value, dict)]
    plain = (one for one in objects if not all(isinstance(item, dict) for item in one.values()))
    return not all(objects) or any(_holds_empty(one.values()) for one in plain)
