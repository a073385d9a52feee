"""The API's request and response schemas. Fields are listed by name, so no new column is published by accident."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from leaderboard.board import columns
from leaderboard.board.listing import ListedRow
from leaderboard.board.overview import ModelResults
from submissions.service import Queued, Version
from submissions.store.records import Division, Event, JobFailure, Progress, State, Trust


class BoardRow(BaseModel):
    rank: int | None = Field(description="Within the division. Equal scores share a rank.")
    id: str
    model: str
    score: float = Field(description="From 0 to 1, recomputed from the raw outputs.")
    score_low: float = Field(description="With score_high, Wilson's 95% interval. Prefer clustered_low.")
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
    rank_best: int | None = Field(None, description="With rank_worst, the ranks that the data supports at 95%.")
    rank_worst: int | None = None
    clustered_low: float | None = Field(None, description="With clustered_high, the 95% interval by case.")
    clustered_high: float | None = None
    attempts: int = Field(1, description="Listed files for this model, commit and settings.")
    parameters: int | None = Field(None, description="From the Hub, like license; never from the file.")
    license: str | None = None
    fresh_score: float | None = Field(None, description="On a whole set of freshly generated cases.")
    fresh_marked: bool | None = Field(None, description="Whether it is significantly below the public score.")
    tokens_per_case: float | None = None
    seconds_per_case: float | None = None
    quantization: str | None = Field(None, description="Of the weights, as the file says.")
    source: str | None = Field(None, description="Where the operator imported the outputs from.")

    @classmethod
    def of(cls, line: ListedRow) -> Self:
        row, (best, worst), (low, high) = line.row, line.rank_range or (None, None), line.clustered or (None, None)
        standing = {"rank": line.rank, "rank_best": best, "rank_worst": worst, "attempts": line.attempts}
        derived = {
            "unranked_reason": line.why_unranked,
            "quantization": row.quantization,
            "source": row.extra.get("source"),
            "clustered_low": low,
            "clustered_high": high,
            "fresh_score": columns.FRESH.value(row),
            "fresh_marked": row.fresh.get("marked"),
            "tokens_per_case": columns.TOKENS.value(row),
            "seconds_per_case": columns.SECONDS.value(row),
        }
        return cls(**(vars(row) | standing | derived))


class BoardPage(BaseModel):
    suite: str
    digest: str
    rows: list[BoardRow]
    total: int = Field(description="Rows in the whole list, whatever limit and offset are.")
    cases: dict[str, str] = Field({}, description="The filters on cases that the figures were recomputed for.")
    versions: list[Version] = Field([], description="The other digests that have a board.")
    stale: str | None = Field(None, description="Why this may be out of date, while the store is out of reach.")


class Standing(BaseModel):
    id: str
    rank: int | None
    score: float
    score_low: float
    score_high: float
    trust: Trust
    revision: str | None
    caveats: list[str]
    clustered_low: float | None = None
    clustered_high: float | None = None

    @classmethod
    def of(cls, line: ListedRow) -> Self:
        low, high = line.clustered or (None, None)
        return cls(**vars(line.row), rank=line.rank, clustered_low=low, clustered_high=high)


class OverviewRow(BaseModel):
    model: str
    parameters: int | None
    license: str | None
    suites: dict[str, Standing]

    @classmethod
    def of(cls, model: ModelResults) -> Self:
        suites = {name: Standing.of(line) for name, line in model.lines.items()}
        return cls(model=model.row.model, parameters=model.row.parameters, license=model.row.license, suites=suites)


class OverviewPage(BaseModel):
    rows: list[OverviewRow]
    total: int
    unavailable: dict[str, str] = Field(description="The suites that could not be loaded, and why.")


class Submission(BoardRow):
    size_bytes: int
    request: str | None
    withdrawn: str | None
    history: list[Event]
    replay: dict[str, Any] = Field({}, description="The state and the evidence of replaying the outputs.")
    fresh: dict[str, Any] = Field({}, description="The state and the result of the run on fresh cases.")


class Regraded(BaseModel):
    agrees: bool = Field(description="Whether the raw file gives the stored row.")
    sentence: str
    score: float
    passed: int
    total: int
    grader_version: str
    differences: list[str]
    flipped: list[dict[str, Any]]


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
    failure: JobFailure | None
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
    wait_seconds: float | None = Field(None, description="An estimate of the time until it starts, if there is one.")
    restarts: int = 0
    kind: str = Field("evaluate", description="Or replay or fresh, for the board's own follow-up work.")
    row: str | None = Field(None, description="The submission that a follow-up is about.")
    native: bool = Field(False, description="Whether this is the native run that followed a prompted request.")
    native_request: str | None = Field(None, description="The id of this request's native run, once it is queued.")

    @classmethod
    def of(cls, queued: Queued) -> Self:
        failure = queued.request.failure
        reason = f"{failure.reason} {failure.next_step}".strip() if failure else None
        waiting = {"position": queued.position, "wait_seconds": queued.wait_seconds}
        return cls(**{**dict(queued.request), **waiting, "reason": reason})


class RequestList(BaseModel):
    requests: list[RequestStatus]
    total: int
    workers_alive: int = 0
    notice: str = Field("", description="Who is working, or why nothing starts.")


class HealthReport(BaseModel):
    store_reachable: bool
    board_age_seconds: float
    last_tick: float | None = Field(description="The scheduler's, in Unix seconds.")
    queue_depth: int
    running: int
    executor: str
    problems: list[str]
    workers_alive: int = 0
    follow_ups: int = Field(0, description="Pending replays and fresh-case runs, which queue_depth leaves out.")
    gpu_hours_used: float = Field(0.0, description="Since midnight UTC.")
    gpu_hours_per_day: float | None = None
