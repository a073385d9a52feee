"""Play an agent task, and judge it by the state in which it leaves its world."""

import json
import re
from collections.abc import Generator, Iterator, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.core.episodes import ChatRequest, Episode
from tooluse1.core.text import well_formed
from tooluse1.suites.acebench import prompts
from tooluse1.suites.acebench.data import Case, Language
from tooluse1.suites.acebench.parse import FormatError, decode_message
from tooluse1.suites.acebench.verdicts import OVERFLOW, Finding, show
from tooluse1.suites.acebench.worlds import World

FINISH = "finish conversation"
MAX_PROMPT_CHARS = 2**27
"""For a rollout's prompts together. Each repeats the history, so a file with a vast turn limit could fill memory."""

_SPEAKER_PREFIX = re.compile(r"^(user|agent):")


class Rollout:
    """One attempt at a task, in a fresh world. A turn is one message from any party, the executor included."""

    def __init__(self, language: Language, case: Case, max_turns: int) -> None:
        self.world = World(language, case)
        self._language = language
        self._case = case
        self._max_turns = max_turns
        self._functions = str(case.row["function"])
        self._history = ""
        self._prompt_chars = 0
        self._trace: list[str] = []
        self._replies: list[str | None] = []

    def play(self) -> Episode:
        ending = yield from self._converse()
        state = self.world.end_state()
        finding = OVERFLOW if ending == "context" else self._judge(ending, state)
        process = 1.0 if finding.reason == "correct" else max(map(self._progress, self._case.milestones))
        refused = {call: well_formed(error) for call, error in self.world.errors.items() if error}
        # `replies` has an entry per agent message: the executor's reply, or None if it did not go there.
        # As text, because the state may hold an infinity or half a surrogate pair, which no JSON writer takes.
        reached = well_formed(json.dumps(state, ensure_ascii=False, indent=1)) if state else None
        return finding.verdict(
            process_acc=process, ending=ending, replies=self._replies, end_state=reached, refused=refused
        )

    def _converse(self) -> Generator[ChatRequest, str | None, str]:
        """Returns how the conversation ended."""
        return self._with_user() if self._case.category == "agent_multi_turn" else self._alone()

    def _alone(self) -> Generator[ChatRequest, str | None, str]:
        """The agent and the executor alternate. As officially, the agent never sees its own messages."""
        self._history = f"user:{self._case.row['question']}\n"
        for turn in range(0, self._max_turns, 2):
            text = yield from self._ask_agent()
            if text is None:
                return "context"
            if finishes(turn, text):
                return "finished"
            if turn + 1 < self._max_turns:
                self._history += f"execution result:{self._execute(text, _decoded(text))}\n"
        return "turn_limit"

    def _with_user(self) -> Generator[ChatRequest, str | None, str]:
        """The simulated user opens. Then the agent alternates with whoever it addresses: that user or the executor."""
        chat = prompts.simulator_opening(self._language, self._case)
        calls: list[Call] | None = None
        text: str | None = ""
        for turn in range(-1, self._max_turns):
            if turn % 2 == 0:
                text = yield from self._ask_agent()
                if text is None:
                    return "context"
                self._history += f"agent:{text}\n"
                calls = _decoded(text) if _has_brackets(text) else None
                if calls is None:
                    chat.append({"role": "user", "content": _SPEAKER_PREFIX.sub("", text)})
            elif calls is not None:
                self._history += f"execution:{self._execute(text or '', calls)}\n"
                continue
            else:
                text = yield prompts.simulator_request(chat)
                if text is None:
                    return "simulator_context"  # Not the agent's fault: what it has done so far is judged.
                self._history += f"user:{text}\n"
                chat.append({"role": "system", "content": text})  # The official role for the simulator's own words.
            if finishes(turn, text):
                return "finished"
        return "turn_limit"

    def _ask_agent(self) -> Generator[ChatRequest, str | None, str | None]:
        request = prompts.agent_request(self._language, self._case, self._functions, self._history)
        self._prompt_chars += sum(len(message["content"]) for message in request.messages)
        if self._prompt_chars > MAX_PROMPT_CHARS:
            return None
        self._replies.append(None)
        return (yield request)

    def _execute(self, text: str, calls: list[Call] | None) -> str:
        reply = prompts.no_questions(self._language) if calls is None else self.world.execute(calls)
        self._trace.append(text.strip())
        self._replies[-1] = reply
        return reply

    def _judge(self, ending: str, state: list[dict[str, Any]]) -> Finding:
        note = {"turn_limit": " at the turn limit", "simulator_context": " when the simulator's context ran out"}
        when = note.get(ending, "")
        if not state:
            return Finding("nothing_executed", f"ended{when} without any call having been executed")
        if difference := next(_differences(state, self._case.gold), None):
            return Finding("wrong_end_state", f"ended{when} with {difference}")
        return Finding("correct", "reached the expected end state")

    def _progress(self, milestones: Sequence[str]) -> float:
        """The share of milestones met in order, as exact text. Nothing counts after the first miss."""
        remaining = iter(self._trace)
        return sum(milestone.strip() in remaining for milestone in milestones) / len(milestones)


def finishes(turn: int, text: str) -> bool:
    return turn >= 2 and FINISH in text


def _has_brackets(text: str) -> bool:
    return any("]" in line.partition("[")[2] for line in text.split("\n"))


def _decoded(text: str) -> list[Call] | None:
    try:
        return decode_message(text)
    except FormatError:
        return None


def _differences(state: list[dict[str, Any]], gold: list[dict[str, Any]]) -> Iterator[str]:
    """As officially, a misspelt gold class is skipped, and a surplus key in an object goes unnoticed."""
    expected = {name: attributes for entry in gold for name, attributes in entry.items()}
    for name, attributes in (pair for entry in state for pair in entry.items() if pair[0] in expected):
        for attribute, actual in attributes.items():
            wanted = expected[name][attribute]
            if isinstance(wanted, dict):
                actual = {key: actual[key] for key in wanted if key in actual}
            if actual != wanted:
                yield _describe(f"{name}.{attribute}", actual, wanted)


def _describe(path: str, actual: Any, wanted: Any) -> str:
    """Follow two unequal values down to the first place where they part."""
    if isinstance(actual, list) and isinstance(wanted, list):
        if len(actual) != len(wanted):
            return f"{len(actual)} in {path}, expected {len(wanted)}"
        actual, wanted = dict(enumerate(actual)), dict(enumerate(wanted))
    if isinstance(actual, dict) and isinstance(wanted, dict):
        for key, value in wanted.items():
            if key not in actual:
                return f"no {path}[{key!r}], expected {show(value)}"
            if actual[key] != value:
                return _describe(f"{path}[{key!r}]", actual[key], value)
    return f"{path} = {show(actual)}, expected {show(wanted)}"
