"""The one object that the site talks to.

Every method is safe to call from any thread. `InputError` is the caller's fault (its code is "not_found" for an
unknown id, "too_large" for a size limit, "quota" for a daily limit); `UnavailableError` is ours.
"""

import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import tooluse1.suites
from submissions import intake, queue
from submissions.board import Board, build_board
from submissions.intake import Accepted
from submissions.records import LOCAL, Request, Row
from submissions.settings import Settings
from submissions.store import open_store
from submissions.store.table import Table
from submissions.vetting import DTYPES, vet
from submissions.worker.scheduler import Scheduler
from tooluse1.episodes import Verdict
from tooluse1.errors import InputError, ToolUseError, UnavailableError
from tooluse1.results.grading import Graded
from tooluse1.suites import DEFAULT
from tooluse1.suites.base import Panel, Unit

__all__ = ["DTYPES", "Accepted", "CaseView", "Health", "Queued", "Service"]


@dataclass(frozen=True, slots=True)
class Queued:
    request: Request
    position: int | None
    """1 is next; None unless pending."""
    created: bool = False
    """Whether this call put it in the queue."""


@dataclass(frozen=True, slots=True)
class CaseView:
    unit: Unit
    verdict: Verdict
    panels: list[Panel]


@dataclass(frozen=True, slots=True)
class Health:
    store_reachable: bool
    board_age_seconds: float
    """Since the board was last known to match the store."""
    last_tick: float | None
    """Unix time; None before the scheduler's first."""
    queue_depth: int
    """Pending requests."""
    running: int
    executor: str
    problems: tuple[str, ...]
    """One sentence for each corrupt line, and for an unreachable store."""


class Service:
    def __init__(self, settings: Settings, table: Table) -> None:
        self.settings = settings
        self.table = table
        self._scheduler = Scheduler(settings, table)
        self._boards: dict[str, tuple[object, Board]] = {}
        self._graded = lru_cache(maxsize=8)(self._grade)

    @classmethod
    def open(cls, settings: Settings | None = None) -> Self:
        """Open the store, creating and seeding it if it is new. Settings default to the environment's."""
        settings = settings or Settings.from_env()
        table = Table.open(open_store(settings.store), seed=settings.seed_results)
        if settings.seed_results:
            intake.seed(table, settings)
        return cls(settings, table)

    def start(self) -> None:
        """Start the scheduler, and with it the worker unless the executor is "none"."""
        self._scheduler.start()

    def close(self) -> None:
        """Stop the scheduler. A running job goes back to the queue and keeps its checkpoint."""
        self._scheduler.stop()

    def suites(self) -> dict[str, str | None]:
        """Each suite's name, with None if it loads and otherwise the reason why not."""
        found: dict[str, str | None] = {}
        for name in tooluse1.suites.NAMES:
            try:
                tooluse1.suites.load(name)
                found[name] = None
            except ToolUseError as error:
                found[name] = error.message
        return found

    def board(self, suite: str = DEFAULT) -> Board:
        """The same object is returned until a row changes."""
        rows = self.table.latest().rows
        cached = self._boards.get(suite)
        if cached is None or cached[0] is not rows:
            digest = tooluse1.suites.load(suite).digest
            cached = self._boards[suite] = rows, build_board((r for r in rows.values() if r.suite == suite), digest)
        return cached[1]

    def submit(self, data: bytes, submitter: str = LOCAL) -> Accepted:
        """Re-grade a results file and publish it. Returns once it is durable."""
        return intake.upload(self.table, self.settings, data, submitter)

    def submission(self, submission_id: str) -> Row:
        return self.table.latest().row(submission_id)

    def raw(self, submission_id: str) -> bytes:
        """The bytes as received, after gunzip."""
        return self.table.raw(self.submission(submission_id))

    def graded(self, submission_id: str) -> Graded:
        """The re-graded file: `.verdicts` per case, `.summary` with every breakdown, `.results`."""
        return self._graded(submission_id)

    def case(self, submission_id: str, case_id: str, protocol: str | None = None) -> CaseView:
        graded = self.graded(submission_id)
        unit = graded.suite.unit(case_id, protocol or graded.protocols[0])
        if (record := graded.records.get(unit)) is None:
            raise InputError("not_found", f"Submission {submission_id} was not run in the {unit.protocol} protocol.")
        played = graded.suite.replay(unit, record.outputs, record.user_outputs, graded.results.settings.play_options)
        return CaseView(unit, played.verdict, graded.suite.present(unit, played))

    def request(
        self,
        model: str,
        revision: str | None = None,
        dtype: str | None = None,
        suite: str | None = None,
        submitter: str = LOCAL,
    ) -> Queued:
        """Vet a Hub model (an id or its URL), pin it to a commit and queue it. `dtype` is one of `DTYPES`."""
        loaded = tooluse1.suites.load(suite or DEFAULT)
        vetted = vet(self.settings, model, revision, dtype, allow_private=submitter == LOCAL)
        request, created = queue.add(self.table, self.settings, vetted, loaded, submitter)
        position = queue.positions(self.table.latest()).get(request.id)
        self._scheduler.wake()
        return Queued(request, position if request.state == "pending" else None, created)

    def request_status(self, request_id: str) -> Queued:
        snapshot = self.table.latest()
        return Queued(snapshot.request(request_id), queue.positions(snapshot).get(request_id))

    def requests(self) -> list[Queued]:
        """Running, then pending in the order they will run, then ended with the newest first."""
        snapshot = self.table.latest()
        positions = queue.positions(snapshot)
        ordered = sorted(
            snapshot.requests.values(),
            key=lambda r: (r.state != "running", r.state != "pending", positions.get(r.id, 0), -(r.ended_at or 0)),
        )
        return [Queued(request, positions.get(request.id)) for request in ordered]

    def health(self) -> Health:
        faults: tuple[str, ...] = ()
        try:
            snapshot = self.table.refresh()
        except UnavailableError as error:
            snapshot, faults = self.table.latest(), (error.message,)
        states = [request.state for request in snapshot.requests.values()]
        return Health(
            store_reachable=not faults,
            board_age_seconds=max(0.0, time.time() - self.table.refreshed_at),
            last_tick=self._scheduler.last_tick,
            queue_depth=states.count("pending"),
            running=states.count("running"),
            executor=self.settings.executor,
            problems=faults + snapshot.problems,
        )

    def _grade(self, submission_id: str) -> Graded:
        row = self.submission(submission_id)
        return intake.regrade(self.table, row, self.table.raw(row))
