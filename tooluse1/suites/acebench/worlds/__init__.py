"""The world of one agent task: its apps, the executor that calls them, and their end state."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.suites.acebench.data import Case, Language
from tooluse1.suites.acebench.verdicts import clip
from tooluse1.suites.acebench.worlds.app import ApiError, Device, Record, Say
from tooluse1.suites.acebench.worlds.food import FoodPlatform
from tooluse1.suites.acebench.worlds.phone import BaseApi, MessageApi, ReminderApi
from tooluse1.suites.acebench.worlds.travel import Travel

APPS = {app.__name__: app for app in (BaseApi, MessageApi, ReminderApi, FoodPlatform, Travel)}
ERROR = "Error during execution: "

# No task comes near these. They keep a message that stores much, and reads it back often, from stalling the grader.
MAX_CALLS = 100
MAX_CALL_CHARS = 10_000
MAX_REPLY_CHARS = 100_000

_CALL_FAULTS = (ApiError, TypeError, AttributeError, KeyError, OverflowError)


class World:
    def __init__(self, language: Language, case: Case) -> None:
        literals = language.world_literals()
        device = Device(**case.row["initial_config"].get("BaseApi", {}))
        self._apps = {name: APPS[name](literals, device, language.code) for name in case.row["involved_classes"]}
        self._apis: dict[str, Callable[..., Any]] = {
            api: partial(getattr(app, api), Say(literals[f"{name}.{api}()"]))
            for name, app in self._apps.items()
            for api in vars(type(app))
            if f"{name}.{api}()" in literals
        }
        self._stops_at_error = case.category == "agent_multi_turn"
        self._executed = False
        self.errors: dict[str, str | None] = {}
        """By each call's `repr`, the last error that it met, or None if it was ever carried out."""

    def execute(self, calls: Sequence[Call]) -> str:
        """Run one message's calls in order, and return the reply as the transcript shows it."""
        results: list[Any] = []
        size = 0
        for call in calls:
            if len(results) == MAX_CALLS or size > MAX_REPLY_CHARS:
                results.append(f"{ERROR}too many calls in one message; the rest were not run")
                break
            try:
                results.append(_as_replied(self._call(call)))
            except _CALL_FAULTS as error:
                results.append(ERROR + clip(str(error), 300))
                self._note(call, results[-1])
                if self._stops_at_error:
                    return str(results)  # Officially, such a message does not count as executed.
            else:
                self._note(call, _refusal(results[-1]))
            size += len(str(results[-1]))
        self._executed = True
        return str(results)

    def end_state(self) -> list[Record]:
        """One `{class: attributes}` per app, as JSON would read it back. Empty if no message was ever executed."""
        state = [{name: app._state()} for name, app in self._apps.items() if self._executed]
        return list(json.loads(json.dumps(state, default=repr, skipkeys=True)))

    def _note(self, call: Call, error: str | None) -> None:
        if self.errors.get(key := repr(call), "") is not None:
            self.errors[key] = error

    def _call(self, call: Call) -> Any:
        if call.name not in self._apis:
            raise ApiError(f"there is no API named {call.name!r}")
        if len(repr(call.arguments)) > MAX_CALL_CHARS:
            raise ApiError(f"the arguments are longer than {MAX_CALL_CHARS} characters")
        return self._apis[call.name](**call.arguments)


def _refusal(result: Any) -> str | None:
    refused = isinstance(result, dict) and result.get("status") in (False, "error")
    return str(result.get("message")) if refused else None


def _as_replied(result: Any) -> Any:
    """Upstream passes results through text: objects and numbers come back, and a list stays one string."""
    try:
        return json.loads(json.dumps(result) if isinstance(result, dict) else str(result))
    except (TypeError, ValueError):
        return str(result)
