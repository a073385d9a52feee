"""What the API sends and takes. Fields are listed by name, so that no new column is published by accident."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from leaderboard.listing import Line
from submissions.records import Division, Event, Failure, Progress, State, Trust
from submissions.service import Queued


class BoardRow(BaseModel):
    rank: int | None = Field(description="Within the division. Equal scores share a rank.")
    id: str
    model: str
    score: float = Field(description="From 0 to 1, recomputed from the raw outputs.")
    score_low: float = Field(description="With score_high, the 95% interval.")
    score_high: float
    passed: int
    total: int
    trust: Trust
    division: Division | None
    unranked_reason: str | None
    suite: str
    digest: str
    grader_version: str
    revision: str | None
    dtype: str | None
    backend: str
    tool_mode: str
    user_model: str | None
    claimed_score: float | None = Field(description="What the file said. It is never used.")
    truncated_rate: float | None
    submitter: str
    submitted_at: float = Field(description="Unix seconds.")
    metrics: dict[str, float | None]
    protocol_scores: dict[str, float]
    settings: dict[str, Any]
    caveats: list[str]

    @classmethod
    def of(cls, line: Line) -> Self:
        return cls(**{**dict(line.row), "rank": line.rank, "unranked_reason": line.why_unranked})


class BoardPage(BaseModel):
    suite: str
    digest: str
    rows: list[BoardRow]
    total: int = Field(description="Rows in the whole list, whatever limit and offset are.")


class Submission(BoardRow):
    size_bytes: int
    request: str | None
    withdrawn: str | None
    history: list[Event]


class CaseVerdict(BaseModel):
    case: str
    protocol: str
    passed: bool
    reason: str
    explanation: str
    details: dict[str, Any]


class CaseList(BaseModel):
    cases: list[CaseVerdict]
    total: int


class NewRequest(BaseModel):
    # A mistyped "revision" that went unnoticed would spend hours on the wrong weights.
    model_config = ConfigDict(extra="forbid")

    model: str = Field(description="A Hub id, such as org/name, or the address of its page.")
    revision: str | None = None
    dtype: str | None = None
    suite: str | None = None


class RequestStatus(BaseModel):
    id: str
    state: State
    position: int | None = Field(description="1 is next. Null unless pending.")
    progress: Progress | None
    reason: str | None = Field(description="Why it failed or, while pending, why the last attempt did.")
    failure: Failure | None
    submission: str | None = Field(description="The id of the result, once finished.")
    model: str
    revision: str
    dtype: str
    suite: str
    submitter: str
    submitted_at: float
    started_at: float | None
    ended_at: float | None
    attempts: int
    history: list[Event]

    @classmethod
    def of(cls, queued: Queued) -> Self:
        failure = queued.request.failure
        reason = f"{failure.reason} {failure.next_step}".strip() if failure else None
        return cls(**{**dict(queued.request), "position": queued.position, "reason": reason})


class RequestList(BaseModel):
    requests: list[RequestStatus]
    total: int


class HealthReport(BaseModel):
    store_reachable: bool
    board_age_seconds: float
    last_tick: float | None = Field(description="The scheduler's, in Unix seconds.")
    queue_depth: int
    running: int
    executor: str
    problems: list[str]
