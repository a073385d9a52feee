"""The stored records. Times are Unix seconds, because `datasets` rewrites anything that looks like a date."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from tooluse1.core.errors import UnavailableError
from tooluse1.core.scoring import NOT_RUN, Unit
from tooluse1.core.suite import NATIVE, Suite

Trust = Literal["evaluated", "replayed", "self-reported", "disputed"]
Division = Literal["standard", "open"]
State = Literal["pending", "running", "finished", "failed"]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]

# The brackets keep these two apart from every Hub user name.
LOCAL = "(local)"
"""The submitter on loopback, who has no quota."""
BUNDLED = "(bundled)"
"""The submitter of the results that a new store opens with."""

_CLOCK_SKEW_SECONDS = 60
KINDS = ("evaluate", "replay", "fresh")
_REPLAYABLE_DTYPES = ("float32", "bfloat16", "float16")


class StoredRecord(BaseModel):
    """An immutable record that is one line of JSON. Unknown fields, which a later version may add, are kept."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def to_line(self) -> bytes:
        return _dumps(self.model_dump()).encode()

    @classmethod
    def from_line(cls, line: bytes) -> Self:
        return cls.model_validate(json.loads(line))


class Event(StoredRecord):
    at: float
    kind: str
    note: str
    """One plain sentence."""
    details: dict[str, Any] = {}


class Row(StoredRecord):
    """One submission. The columns are fixed; on disk those in `JSON_COLUMNS` are JSON text, so that a row is flat."""

    id: Id
    suite: str
    digest: str = Field(pattern=r"^sha256:[0-9a-f]+$")
    suite_version: str
    grader_version: str

    model: str
    revision: str | None
    dtype: str | None
    backend: str
    tool_mode: Literal["prompt", "native"]
    user_model: str | None
    division: Division | None
    """None when the file cannot be ranked; `unranked_reason` says why."""
    unranked_reason: str | None
    settings: dict[str, Any]
    """The decoding settings that the board shows."""
    caveats: list[str]

    score: float
    score_low: float
    score_high: float
    passed: int
    total: int
    claimed_score: float | None
    truncated_rate: float | None
    metrics: dict[str, float | None]
    protocol_scores: dict[str, float]
    """Its keys are the protocols that the file has."""
    reasons: str
    """One reason character per record, in the order of `view(suite).units()`, with `NOT_RUN` in any gap."""
    size_bytes: int

    trust: Trust
    submitter: str
    submitted_at: float
    request: str | None = None
    """The request that the worker evaluated."""
    parameters: int | None = None
    """From the Hub, like `license`; never from the file."""
    license: str | None = None
    withdrawn: str | None = None
    """The public reason for unlisting."""
    replay: dict[str, Any] = {}
    """Evidence from replaying the outputs against the named weights."""
    fresh: dict[str, Any] = {}
    """The result on freshly generated cases."""
    history: list[Event] = []
    extra: dict[str, Any] = {}
    """Room for more, since a new column would make the table unreadable for `datasets`."""

    @property
    def checked(self) -> bool:
        """Whether this board produced the outputs, or replayed them against the weights."""
        return self.trust in ("evaluated", "replayed")

    @property
    def quantization(self) -> str | None:
        """How the weights were quantised, as the file says. `dtype` is only what they were computed in."""
        return self.settings.get("quantization")

    @property
    def entry(self) -> tuple[str | None, ...]:
        """The key under which rows compete for one place on the board. Hub ids ignore case."""
        revision, dtype, user_model, quantization = self.revision, self.dtype, self.user_model, self.quantization
        if self.trust == "replayed" and self.replay.get("revision"):
            # What the replay found, or each other way of naming the same weights would be a checked row of its own.
            revision, user_model, quantization = self.replay["revision"], None, self.replay.get("quantization")
            dtype = dtype if dtype in _REPLAYABLE_DTYPES else self.replay.get("dtype")
        return self.model.casefold(), revision, dtype, self.division, self.tool_mode, user_model, quantization

    @property
    def part_division(self) -> Division | None:
        """Where a file that has only part of its suite ranks, under filters on the cases that it has."""
        return self.settings.get("part_division")

    @property
    def in_native_view(self) -> bool:
        """Whether the row is ranked apart from prompted ones. A suite without `native_protocol` ranks both together."""
        return NATIVE in self.protocol_scores

    def view(self, suite: Suite) -> Suite:
        """The suite in the tool mode that this row played."""
        return suite.in_mode(self.in_native_view)

    def passes(self, suite: Suite) -> dict[Unit, bool]:
        """Whether each evaluation passed, for a row with the suite's digest."""
        try:
            return {unit: suite.reasons[code].passed for unit, code in self.reason_codes(suite).items()}
        except (KeyError, ValueError):
            raise UnavailableError(
                "corrupt_row",
                f"The stored verdicts of {self.id} do not fit its suite. The operator has to run `regrade`.",
            ) from None

    def reason_codes(self, suite: Suite) -> dict[Unit, str]:
        """Each record's key in `suite.reasons`, for a row with the suite's digest."""
        codes = {reason.char: code for code, reason in suite.reasons.items()}
        units = [unit for unit in self.view(suite).units() if unit.protocol in self.protocol_scores]
        return {unit: codes[char] for unit, char in zip(units, self.reasons, strict=True) if char != NOT_RUN}

    def to_line(self) -> bytes:
        flat = {name: _dumps(value) if name in JSON_COLUMNS else value for name, value in self.model_dump().items()}
        return _dumps(flat).encode()

    @classmethod
    def from_line(cls, line: bytes) -> Self:
        flat = dict(_loads(line))
        return cls.model_validate({key: _loads(flat[key]) if key in JSON_COLUMNS else flat[key] for key in flat})


JSON_COLUMNS = frozenset({"settings", "caveats", "metrics", "protocol_scores", "replay", "fresh", "history", "extra"})


class Lease(StoredRecord):
    """A worker's exclusive, expiring claim on a request."""

    machine: str
    token: str
    """Unique to one claim."""
    expires_at: float


class Progress(StoredRecord):
    stage: str
    """"starting", "downloading", "loading", "evaluating" or "replaying"."""
    done: int = 0
    total: int = 0


class JobFailure(StoredRecord):
    code: str
    reason: str
    next_step: str
    log_tail: str = ""


class Request(StoredRecord):
    """A job on a model that is pinned to a commit: someone's evaluation request, or a follow-up for a row."""

    id: Id
    kind: str = "evaluate"
    """One of `KINDS`. A worker passes over the kinds that it does not know."""
    model: str
    revision: str
    dtype: str
    suite: str
    digest: str
    files: list[str]
    """What has to be downloaded."""
    parameters: int | None = None
    license: str | None = None
    submitter: str
    submitted_at: float

    state: State = "pending"
    queued_at: float
    """Orders the queue. A request that is made again goes to the back."""
    not_before: float = 0.0
    started_at: float | None = None
    ended_at: float | None = None
    attempts: int = 0
    """Runs that ended in a fault."""
    restarts: int = 0
    """Runs that ended because their worker died."""
    lease: Lease | None = None
    progress: Progress | None = None
    failure: JobFailure | None = None
    """Why it failed or, while it is pending, why the last attempt did."""
    submission: str | None = None
    history: list[Event] = []

    weight_bytes: int | None = None
    """The size of the weights in 16 bits, where the Hub gives no parameter count or they are quantised."""
    row: str | None = None
    """The submission that a replay or a fresh-case job is about."""
    seed: int | None = None
    """Of the fresh cases."""
    flags: list[str] = []
    """What `tooluse1 run` needs to play in this job's tool mode, or the fresh cases as the row played the others."""
    quantization: str | None = None
    stored_dtype: str | None = None
    template_names_tools: bool | None = None
    """A hint only: the prompted run finds out whether tools work. None in a request of an earlier release."""
    native: bool = False
    """Whether this is the native run that followed a prompted request."""
    native_request: str | None = None
    """The id of this request's native run, once that is queued."""

    def is_paused(self, now: float) -> bool:
        """Whether it is waiting out the pause after a fault. A clock that was set back ends the pause."""
        return self.not_before > now and not (self.history and self.history[-1].at > now + _CLOCK_SKEW_SECONDS)

    @property
    def follow_up(self) -> bool:
        """Whether the board queued this itself, as a replay or a run on fresh cases."""
        return self.kind != "evaluate"


def _loads(text: str | bytes) -> Any:
    """Pydantic's parser halves a large store's cold start, but refuses what `json` takes, such as a lone surrogate."""
    try:
        return from_json(text)
    except (ValueError, TypeError):
        return json.loads(text)


def _dumps(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
