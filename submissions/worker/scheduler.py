"""The scheduler: a periodic APScheduler tick that refreshes the store, does the housekeeping and runs jobs."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.job import Job
from apscheduler.schedulers.background import BackgroundScheduler

from submissions.intake.pull_requests import PullRequestIntake
from submissions.queue import status
from submissions.queue.heartbeats import HeartbeatWriter
from submissions.settings import ServiceSettings
from submissions.store.records import Progress, Request
from submissions.store.table import StoreSnapshot, StoreTable
from submissions.trust.followups import FollowUpPlanner
from submissions.worker.executor import open_executor
from submissions.worker.folders import rented_job
from submissions.worker.jobs import Worker
from submissions.worker.leases import LeaseReclaimer
from tooluse1.core.errors import ToolUseError, UnavailableError

log = logging.getLogger(__name__)


class Scheduler:
    """Owns a process's background work: the worker, follow-ups, pull requests and GPU rentals."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self.last_tick: float | None = None
        self._settings = settings
        self._table = table
        self._follow_ups = FollowUpPlanner(settings, table)
        self._pull_requests = PullRequestIntake(settings, table)
        self._reclaimer = LeaseReclaimer(settings, table)
        self._renter = None
        if settings.executor == "hf-jobs":
            from submissions.worker.renting import GpuRenter

            self._renter = GpuRenter(settings, table)
        self._worker: Worker | None = None
        self._heartbeat: HeartbeatWriter | None = None
        self._scheduler: BackgroundScheduler | None = None
        self._switching = threading.Lock()
        self._maintaining = threading.Lock()
        self._working = threading.Lock()
        self._wanted = threading.Event()
        self._stopped = threading.Event()
        self._faults: dict[str, str] = {}

    def start(self, *, standalone: bool = False) -> None:
        """A `standalone` worker writes heartbeats, since no site in this process can say that it is alive."""
        with self._switching:
            if self._scheduler is not None:
                return
            self._worker = None if self._table.read_only else self._open_worker()
            if standalone and self._worker:
                self._heartbeat = HeartbeatWriter(self._settings, self._table, self._worker.machine)
            # One tick may be busy with jobs for hours, and the others have to go on beside it.
            defaults = {"misfire_grace_time": None, "max_instances": 4}
            self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
            seconds = self._settings.poll_seconds
            ticks = self._scheduler.add_job(self._tick, "interval", seconds=seconds, next_run_time=datetime.now(UTC))
            self._scheduler.add_job(self._work)
            self._scheduler.start()
            self._stopped = threading.Event()
            threading.Thread(target=self._watch_clock, args=(ticks, self._stopped), name="clock", daemon=True).start()

    def _watch_clock(self, ticks: Job, stopped: threading.Event) -> None:
        """APScheduler goes by the time of day, so after a clock is set back it would sleep for the difference."""
        seconds = self._settings.poll_seconds
        while not stopped.wait(seconds):
            with self._switching:
                now = datetime.now(UTC)
                if not stopped.is_set() and (ticks.next_run_time - now).total_seconds() > seconds + 1:
                    log.warning("The clock was set back. The scheduler goes on from the new time.")
                    ticks.modify(next_run_time=now)

    @property
    def problem(self) -> str | None:
        """Says so if the scheduler was started and its ticks have stopped, or the clock has just been set back."""
        if self._scheduler is None or self.last_tick is None:
            return None
        age = time.time() - self.last_tick
        if age < -1:
            return f"The clock was set back by {-age:.0f} seconds. The scheduler goes on at its next poll."
        if age > 60 + 4 * self._settings.poll_seconds:
            return f"The scheduler has not run for {age:.0f} seconds. See the log, and restart the app."
        return None

    def wake(self) -> None:
        """Run a tick now, besides the periodic ones."""
        with self._switching:
            if self._scheduler is not None:
                # A request should not wait for the tick's calls to the Hub.
                self._scheduler.add_job(self._work)
                self._scheduler.add_job(self._tick)

    def stop(self) -> None:
        with self._switching:
            scheduler, self._scheduler = self._scheduler, None
            self._stopped.set()
            self._follow_ups.stop()
            if self._worker is not None:
                self._worker.stop()
            if scheduler is not None:
                scheduler.shutdown()
            if self._heartbeat is not None:
                self._attempt("Deregistering the worker", self._heartbeat.deregister)
            self._worker = self._heartbeat = None
            self._follow_ups = FollowUpPlanner(self._settings, self._table)

    def run_once(self) -> list[Request]:
        """Run what is ready and whatever follows from it, in this thread. Returns each request after its run."""
        ran: list[Request] = []
        worker = self._open_worker()
        if not (rented_job() or self._table.read_only):  # The Space that rents a GPU does that for less.
            self._pull_requests.tick()
        while worker:
            try:
                batch = worker.drain()
                ran += batch
                if not self._follow_ups.plan(at_once=True) and not batch:
                    break
            except UnavailableError as error:
                # A rented machine's disk goes with it, so a result cannot wait there for the next start.
                if not (rented_job() and worker.holds_result()):
                    raise
                log.warning("A finished result is waiting for the store. %s", error)
                time.sleep(self._settings.poll_seconds)
        return ran

    def progress(self) -> dict[str, Progress]:
        """The progress of each job that is running in this process."""
        return worker.progress() if (worker := self._worker) else {}

    def queue_status(self, snapshot: StoreSnapshot) -> status.QueueStatus:
        own, remark = {}, self._renter.status if self._renter else ""
        if worker := self._worker:
            try:
                own[worker.machine], remark = worker.slots, worker.executor_error
            except UnavailableError:
                remark = "This server's own worker cannot use its folder."
        return status.queue_status(snapshot, self._settings, own, remark)

    def _open_worker(self) -> Worker | None:
        executor = open_executor(self._settings)
        return Worker(self._settings, self._table, executor) if executor else None

    def _tick(self) -> None:
        self.last_tick = time.time()
        if self._maintaining.acquire(blocking=False):
            try:
                self._maintain(self._worker)
            finally:
                self._maintaining.release()
        self._work()

    def _work(self) -> None:
        if worker := self._worker:
            worker.wake()
        # The flag catches a request that arrives just as the busy tick finds the queue empty.
        self._wanted.set()
        while worker and self._wanted.is_set() and self._working.acquire(blocking=False):
            try:
                self._wanted.clear()
                self._attempt("Running jobs", worker.drain)
            finally:
                self._working.release()

    def _maintain(self, worker: Worker | None) -> None:
        """The housekeeping of a tick: everything but running jobs."""
        if self._table.read_only:
            self._attempt("Reading the store", self._table.refresh)
            return
        # A worker takes back abandoned jobs for itself. Without one they would be shown as running for ever.
        if not self._attempt("Reading the store", self._table.refresh if worker else self._reclaimer.run):
            return
        if worker and (heartbeat := self._heartbeat):
            self._attempt("Registering the worker", lambda: heartbeat.register(worker.count_slots(), worker.capacity()))
        self._attempt("Answering pull requests", self._pull_requests.tick)
        self._attempt("Following up on rows", self._follow_ups.plan)
        if self._renter:
            self._attempt("Renting a GPU", self._renter.tick)

    def _attempt(self, what: str, step: Callable[[], object]) -> bool:
        """Run a step and return whether it worked. Its error stops no other step, and is logged once while it lasts."""
        try:
            step()
        except Exception as error:
            if self._faults.get(what) != repr(error):
                unexpected = not isinstance(error, ToolUseError)
                log.warning("%s failed, and will be tried again. %s", what, error, exc_info=unexpected)
            self._faults[what] = repr(error)
            return False
        self._faults.pop(what, None)
        return True
