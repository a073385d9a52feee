"""The service: the facade through which the site, and any other program, uses the board's back end."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import tooluse1.suites
from submissions.intake import admission, versions
from submissions.intake.admission import Accepted
from submissions.intake.graded_cache import GradedCache
from submissions.intake.lanes import LANES, busy
from submissions.intake.seeding import BackgroundSeeder
from submissions.queue import heartbeats, lifecycle
from submissions.queue.status import QueueStatus
from submissions.queue.vetting import DTYPES, vet
from submissions.settings import ServiceSettings
from submissions.store import open_store, read_only_reason
from submissions.store.base import RetryLater
from submissions.store.records import LOCAL, Request, Row
from submissions.store.table import StoreTable
from submissions.trust import fresh, regrade
from submissions.trust.regrade import Recheck
from submissions.trust.standings import Board, BoardCache, Version
from submissions.worker.monitor import Health, Monitor, Queued
from submissions.worker.scheduler import Scheduler
from tooluse1.core.episodes import Verdict
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Panel, Suite
from tooluse1.report.overview import Overview
from tooluse1.results.grading import Graded
from tooluse1.suites import DEFAULT

if TYPE_CHECKING:
    from tooluse1.stats.paired import Comparison

__all__ = [
    "DTYPES",
    "Accepted",
    "Board",
    "CaseView",
    "Health",
    "QueueStatus",
    "Queued",
    "Recheck",
    "Service",
    "Version",
    "busy",
]

log = logging.getLogger(__name__)

_RECENT_SECONDS = 2
Outlook = QueueStatus  # The released name.


@dataclass(frozen=True, slots=True)
class CaseView:
    """One evaluation of a submission: its verdict, and the panels that its audit page shows."""

    unit: Unit
    verdict: Verdict
    panels: list[Panel]


class Service:
    """Reads and changes one store. Every method is safe to call from any thread.

    `InputError` is the caller's fault: its code is "not_found" for an unknown id, "too_large" for a size limit and
    "quota" for a daily limit. `UnavailableError` is ours. `settings` and `table` are what a `Worker` takes.

    >>> import tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> service = Service.open(ServiceSettings(store=folder.name, executor="none"))
    >>> best = service.board().ranked()[0]
    >>> best.rank, best.row.model, service.recheck(best.row.id).agrees
    (1, 'HuggingFaceTB/SmolLM2-1.7B-Instruct', True)
    >>> service.submit(service.raw(best.row.id)).created
    False
    >>> folder.cleanup()
    """

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self.settings = settings
        self.table = table
        self._scheduler = Scheduler(settings, table)
        self._seeder = BackgroundSeeder(settings, table)
        self._boards = BoardCache(table)
        self._monitor = Monitor(settings, table, self._scheduler)
        self._graded = GradedCache()

    @classmethod
    def open(cls, settings: ServiceSettings | None = None) -> Self:
        """Open the store, creating and seeding it if it is new. Settings default to the environment's."""
        settings = settings or ServiceSettings.from_env()
        table = StoreTable.open(open_store(settings.store, settings), seed=settings.seed_results)
        if settings.seed_results:
            try:
                admission.seed(table, settings)
            except UnavailableError as error:
                # The table has been read, and a board that is up serves people better than one that is complete.
                log.warning("Seeding is left for the next start. %s", error)
        table.read_only = read_only_reason(settings.store)
        return cls(settings, table)

    @classmethod
    def open_when_reachable(
        cls, settings: ServiceSettings | None = None, waiting: Callable[[RetryLater], object] = lambda _: None
    ) -> Self:
        """As `open`, but retry through an outage or a rate limit of the Hub, and call `waiting` with each error."""
        settings, pause, logged = settings or ServiceSettings.from_env(), 1.0, None
        while True:
            try:
                return cls.open(settings)
            except RetryLater as later:
                if later.code != logged:
                    log.warning("The store cannot be opened yet, and will be tried until it can. %s", later)
                logged = later.code
                waiting(later)
                # A rate limit says when it ends, and an outage does not.
                pause = min(2 * pause, settings.poll_seconds)
                time.sleep(pause if later.code == "hub_unreachable" else later.retry_after)

    def start(self, *, standalone: bool = False) -> None:
        """Start the scheduler, and with it the worker if the executor runs jobs here.

        A `standalone` worker writes a heartbeat to the store, so that a site in another process knows of it.
        """
        self._scheduler.start(standalone=standalone)
        self._seeder.start()

    def run_once(self) -> list[Request]:
        """Run every ready request and its follow-ups without the scheduler. Returns each as it ended."""
        return self._scheduler.run_once()

    def close(self) -> None:
        """Stop the scheduler. A running job goes back to the queue and keeps its checkpoint."""
        self._seeder.stop()
        self._scheduler.stop()

    @property
    def read_only(self) -> str | None:
        """Why the store takes no writes, or None if it takes them."""
        return self.table.read_only

    @property
    def stale(self) -> str | None:
        """Why what is served may be out of date, or None if it is current."""
        return self.table.stale

    @property
    def refreshed_at(self) -> float:
        """When what is served last matched the store, in Unix seconds."""
        return self.table.refreshed_at

    def suite_at(self, name: str, digest: str) -> Suite:
        """The version of a suite that has this digest: the installed one, or an earlier one that the store kept."""
        return versions.suite_for(self.table, name, digest)

    def suites(self) -> dict[str, str | None]:
        """Each suite's name, with None if it loads and otherwise the reason why not."""
        found: dict[str, str | None] = {}
        for name in tooluse1.suites.names():
            try:
                tooluse1.suites.by_name(name)
                found[name] = None
            except ToolUseError as error:
                found[name] = error.message
        return found

    def board(self, suite: str = DEFAULT, digest: str | None = None) -> Board:
        """A suite's board, or with `digest` that of another version. The same object until a row changes."""
        return self._boards.get(suite, digest)

    def rows(self) -> Mapping[str, Row]:
        """Every submission by its id. The same object is returned until a row changes."""
        return self.table.latest().rows

    def preview(self, data: bytes | Path, submitter: str = LOCAL) -> Row:
        """Check and grade a results file as `submit` does, and return its row without storing anything."""
        with admission.validated(data, self.settings.limits, self.table) as candidate:
            return Row(**candidate.columns, trust="self-reported", submitter=submitter, submitted_at=0)

    def check_upload_quota(self, submitter: str, before: int = 0) -> None:
        """Raise what `submit` would for a spent quota, if `before` other new files were submitted first."""
        admission.check_upload_quota(self.rows().values(), self.settings, submitter, before)

    def submit(self, data: bytes | Path, submitter: str = LOCAL) -> Accepted:
        """Re-grade a results file (bytes or a path), publish it under `submitter`, and return once it is durable."""
        return admission.upload(self.table, self.settings, data, submitter)

    def submission(self, submission_id: str) -> Row:
        """One submission's row."""
        snapshot = self.table.latest()
        if submission_id not in snapshot.rows:  # Another replica may have just acknowledged it.
            snapshot = self.table.latest(max_age=_RECENT_SECONDS)
        return snapshot.row(submission_id)

    def raw(self, submission_id: str) -> bytes:
        """The bytes as received, after gunzip."""
        return self.table.raw(self.submission(submission_id))

    def graded(self, submission_id: str) -> Graded:
        """The re-graded file: `.verdicts` per case, `.summary` with every breakdown, `.results`."""
        return self.overview(submission_id).graded

    def overview(self, submission_id: str, *, fresh_cases: bool = False) -> Overview:
        """`graded` or `fresh_graded`, with the findings and slices that pages show."""
        table, row = self.table, self.submission(submission_id)
        # A row can be carried over to a corrected corpus, or get other fresh cases.
        if fresh_cases:
            return self._graded.get((row.id, str(row.fresh.get("raw"))), row, lambda: fresh.graded(table, row))
        return self._graded.get((row.id, row.digest), row, lambda: admission.regrade(table, row, table.raw(row)))

    def fresh_raw(self, submission_id: str) -> bytes:
        """The results file of a submission's run on fresh cases."""
        return fresh.raw(self.table, self.submission(submission_id))

    def fresh_graded(self, submission_id: str) -> Graded:
        """As `graded`, for the run on fresh cases."""
        return self.overview(submission_id, fresh_cases=True).graded

    def recheck(self, submission_id: str) -> Recheck:
        """Re-grade the raw file now, and say whether it gives the stored row. Nothing is written."""
        row = self.submission(submission_id)
        with LANES.place(row.suite, row.size_bytes):
            return regrade.recheck(self.table, row)

    def compare(self, a: Row, b: Row) -> "Comparison":
        """The paired comparison of row `b` with row `a`, from their stored verdicts."""
        return versions.compare_rows(self.table, a, b)

    def case(self, submission_id: str, case_id: str, protocol: str | None = None) -> CaseView:
        """One case of a submission, in `protocol` or else the first that it ran."""
        graded = self.graded(submission_id)
        unit = graded.suite.unit(case_id, protocol or graded.protocols[0])
        if unit not in graded.records:
            raise InputError("not_found", f"Submission {submission_id} was not run in the {unit.protocol} protocol.")
        return CaseView(unit, graded.verdicts[unit], graded.panels(unit))

    def request(
        self,
        model: str,
        revision: str | None = None,
        dtype: str | None = None,
        suite: str | None = None,
        submitter: str = LOCAL,
    ) -> Queued:
        """Vet a model, pin it to a commit and queue it. A request that is already held is returned as it is.

        Args:
            model: A Hub id, or the address of the model's page.
            revision: A branch, tag or commit. By default, the main branch.
            dtype: One of `DTYPES`. By default, "auto".
            suite: The name of an installed suite.
            submitter: Whose daily quota it counts against. `LOCAL` has none, and may name private models.
        """
        loaded = tooluse1.suites.by_name(suite or DEFAULT)
        settings, snapshot = self.settings, self.table.latest()
        workers = heartbeats.capacities(snapshot, settings)
        vetted = vet(settings, model, revision, dtype, allow_private=submitter == LOCAL, workers=workers)
        auto_dtype = heartbeats.auto_dtype(snapshot, settings, vetted.stored_dtype)
        request, created = lifecycle.add(self.table, settings, vetted, loaded, submitter, auto_dtype=auto_dtype)
        [queued] = self._monitor.describe(self.table.latest(), [request])
        self._scheduler.wake()
        return replace(queued, created=created)

    def request_status(self, request_id: str) -> Queued:
        """One request, with its position and estimated wait."""
        snapshot = self.table.latest()
        if request_id not in snapshot.requests:
            snapshot = self.table.latest(max_age=_RECENT_SECONDS)
        return self._monitor.describe(snapshot, [snapshot.request(request_id)])[0]

    def requests(self, *, follow_ups: bool = False) -> list[Queued]:
        """Running, then pending in the order they will run, then ended with the newest first.

        `follow_ups` adds the replays and fresh-case jobs that the board has queued for itself.
        """
        snapshot = self.table.latest()
        listed = (request for request in snapshot.requests.values() if follow_ups or not request.follow_up)
        return sorted(
            self._monitor.describe(snapshot, listed),
            key=lambda q: (q.request.state != "running", not q.position, q.position or 0, -(q.request.ended_at or 0)),
        )

    def queue_status(self) -> QueueStatus:
        """How many workers are alive, the estimated waits, and the GPU hours used today."""
        return self._monitor.queue_status(self.table.latest())

    outlook = queue_status  # The released name.

    def health(self) -> Health:
        """The state of the store, the scheduler and the queue, as `/healthz` reports it."""
        return self._monitor.health(self.table.latest(max_age=_RECENT_SECONDS))
