"""What a run has asked for and received so far, and its form in a results file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from tooluse1.core.backend import Reply
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite
from tooluse1.results.grading import index_records
from tooluse1.results.schema import FORMAT, Results

Turns = dict[Speaker, list[Reply]]

# A record's lists, each with one entry per model turn, and the field of `Reply` behind each.
_COLUMNS = {
    "outputs": "text",
    "finish_reasons": "finish_reason",
    "reasoning": "reasoning",
    "prompt_tokens": "prompt_tokens",
    "completion_tokens": "completion_tokens",
    "token_ids": "token_ids",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Selection(BaseModel):
    protocols: list[str]
    subsets: list[str] = []
    limit: int | None = None

    def units(self, suite: Suite) -> list[Unit]:
        cases = suite.select(self.subsets, self.limit)
        return [suite.unit(case, protocol) for protocol in self.protocols for case in cases]

    def flags(self) -> str:
        protocol = self.protocols[0] if len(self.protocols) == 1 else "all"
        limit = [f"--limit {self.limit}"] if self.limit else []
        return " ".join([f"--protocol {protocol}", *(f"--subset {name}" for name in self.subsets), *limit])


class Timings(BaseModel):
    started: str = Field(default_factory=now)
    seconds: float = 0.0
    """Spent on requests, summed over resumes. So is `load_seconds`, spent on opening the backends."""
    load_seconds: float = 0.0
    resumes: int = 0


class Header(BaseModel):
    suite: dict[str, Any]
    model: dict[str, Any]
    settings: dict[str, Any]
    """As asked for. A resumed run must ask for the same."""
    observed: dict[str, Any] = {}
    """What a server or the model imposed. It overrides `settings` in the file, and no resume takes it back."""
    selection: Selection
    timings: Timings = Field(default_factory=Timings)


@dataclass
class State:
    header: Header
    replies: defaultdict[Unit, Turns] = field(default_factory=lambda: defaultdict(lambda: {"model": [], "user": []}))

    def to_results(self, finished: Iterable[Unit], environment: dict[str, Any]) -> dict[str, Any]:
        header = self.header
        run: dict[str, Any] = {"selection": header.selection.model_dump()}
        if header.observed:
            run["requested_settings"] = header.settings
        timings = header.timings.model_dump() | {"finished": now()}
        return {
            "format": FORMAT,
            "suite": header.suite,
            "model": header.model,
            "settings": header.settings | header.observed,
            "run": run,
            "environment": environment,
            "timings": {key: round(value, 3) if isinstance(value, float) else value for key, value in timings.items()},
            "summary": None,
            "records": [self._record(unit) for unit in finished],
        }

    def _record(self, unit: Unit) -> dict[str, Any]:
        turns = self.replies[unit]
        record: dict[str, Any] = {"case": unit.case, "protocol": unit.protocol}
        for column, name in _COLUMNS.items():
            values = [getattr(reply, name) for reply in turns["model"]]
            if column == "outputs" or any(value is not None for value in values):
                record[column] = values
        if turns["user"]:
            record["user_outputs"] = [reply.text for reply in turns["user"]]
        return record

    @classmethod
    def from_results(cls, results: Results, suite: Suite) -> "State":
        records = index_records(results, suite)
        data = results.model_dump(exclude={"records"}, exclude_unset=True)
        reply = TypeAdapter(Reply)
        try:
            asked = data["run"].get("requested_settings", data["settings"])
            header = Header(
                suite=data["suite"],
                model=data["model"],
                settings=asked,
                observed={key: value for key, value in _with_nulls(data["settings"], asked) if asked.get(key) != value},
                selection=data["run"]["selection"],
                timings=data["timings"],
            )
            state = cls(header)
            for unit, record in records.items():
                columns = {
                    name: values for column, name in _COLUMNS.items() if (values := getattr(record, column, None))
                }
                state.replies[unit] = {
                    "model": [
                        reply.validate_python(dict(zip(columns, turn, strict=True)))
                        for turn in zip(*columns.values(), strict=True)
                    ],
                    "user": [Reply(text, "stop") for text in record.user_outputs],
                }
        except (KeyError, TypeError, AttributeError, ValueError):
            raise InputError(
                "cannot_resume",
                "The file at --output was edited, or not written by `tooluse1 run`, so it cannot be resumed. "
                "Choose another --output.",
            ) from None
        return state


def _with_nulls(settings: dict[str, Any], asked: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """Reading drops a null setting, such as a temperature that the server refused; this puts it back."""
    return (dict.fromkeys(asked) | settings).items()
