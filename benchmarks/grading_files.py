"""Whole scripted runs of ACEBench and ToolTalk, to time their graders."""

import json
import random
from collections.abc import Iterator, Mapping
from itertools import chain, cycle, repeat
from typing import Any

from tooluse1 import suites
from tooluse1.core.suite import PlayOptions, Suite
from tooluse1.results.schema import FORMAT
from tooluse1.suites.acebench.data import AGENT, load_language
from tooluse1.suites.acebench.questions import gold_output
from tooluse1.suites.tooltalk.suite import ToolTalk

_FREE_TEXT = {"name", "description", "location", "subject", "body", "message", "task"}
_WRITERS = {"CreateEvent", "ModifyEvent", "SendEmail", "SendMessage", "AddReminder"}


def _file(suite: Suite, records: list[dict[str, Any]], **settings: Any) -> bytes:
    standard = {"backend": "scripted", "do_sample": False, "max_new_tokens": suite.standard_max_new_tokens}
    return json.dumps(
        {
            "format": FORMAT,
            "suite": {"name": suite.name, "digest": suite.digest},
            "model": {"id": "local/scripted"},
            "settings": standard | settings,
            "records": records,
        }
    ).encode()


def acebench(lang: str) -> bytes:
    """Half of the answers are wrong, and every agent repeats its milestones until the turn limit."""
    suite, chance, records = suites.load(f"acebench-{lang}"), random.Random(0), []
    for case in load_language(lang).cases.values():
        if case.category in AGENT:
            lines: Iterator[str] = cycle(case.milestones[0])
        else:
            right = gold_output(case)
            lines = repeat(chance.choice([right, right, right[:-3], right.replace("='", "='x").replace("e", "a", 1)]))
        said: dict[str, list[str]] = {"model": [], "user": []}
        episode, reply = suite.play(case.id, "python", PlayOptions(user_model="scripted")), None
        while True:
            try:
                speaker = episode.send(reply).speaker
            except StopIteration:
                break
            said[speaker].append(reply := next(lines) if speaker == "model" else "Go on.")
        records.append({"case": case.id, "outputs": said["model"], "user_outputs": said["user"]})
    return _file(suite, records, user_model="scripted")


def tooltalk(suite: ToolTalk, added: str = "", one_in: int = 1) -> bytes:
    """The ground truth's calls, with `added` at the end of one in every `one_in` free texts."""
    endings = cycle([added, *[""] * (one_in - 1)])

    def call(tool: str, arguments: Mapping[str, Any]) -> str:
        free = [name for name in arguments if tool in _WRITERS and name.removeprefix("new_") in _FREE_TEXT]
        return json.dumps({"name": tool, "arguments": {**arguments, **{n: arguments[n] + next(endings) for n in free}}})

    records = []
    for name, conversation in suite.data.conversations.items():
        turns = ([*(call(s.tool, s.arguments or {}) for s in turn.gold), "Done."] for turn in conversation.turns)
        records.append({"case": name, "outputs": list(chain.from_iterable(turns))})
    return _file(suite, records)
