"""The worker: claims requests from the queue, runs them on an executor, and publishes the results."""

import logging
import threading
import traceback
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from filelock import BaseFileLock, Timeout

from submissions.queue import heartbeats, lifecycle
from submissions.queue.capacity import Capacity
from submissions.queue.vetting import too_large
from submissions.settings import ServiceSettings
from submissions.store.records import Progress, Request
from submissions.store.table import StoreSnapshot, StoreTable
from submissions.worker import outcomes
from submissions.worker.executor import Executor, JobFailed, JobInterrupted, slots
from submissions.worker.folders import JobFolders
from submissions.worker.leases import HeldLease, LeaseReclaimer, LeaseRenewer
from submissions.worker.privacy import scrub
from tooluse1.core.errors import ToolUseError, UnavailableError

log = logging.getLogger(__name__)

_DOING = {"evaluate": "Evaluating %s on %s", "replay": "Replaying %s on %s", "fresh": "Playing %s on fresh %s cases"}


class _Stopping(Exception):
    pass


@dataclass(frozen=True, slots=True)
class _ClaimedJob:
    request: Request
    lock: BaseFileLock
    capacity: Capacity | None
    gpu: bool


class Worker:
    """Runs a store's requests, one in each of the executor's slots.

    Args:
        settings: The service's `settings`.
        table: The service's `table`.
        executor: What runs the models. See `submissions.worker.executor`.
    """

    def __init__(self, settings: ServiceSettings, table: StoreTable, executor: Executor) -> None:
        self.slots = 1
        """How many jobs the executor last said it can run; 0 while it fails to say."""
        self.executor_error = ""
        """The reason why `slots` is 0."""
        self._settings = settings
        self._table = table
        self._executor = executor
        self._folders = JobFolders(settings.work_dir, table.store.location)
        self._leases = LeaseRenewer(settings, table)
        self._reclaimer = LeaseReclaimer(settings, table)
        self._stopping = threading.Event()
        self._wakeup = threading.Event()

    @property
    def machine(self) -> str:
        with self._using_work_dir():
            return self._folders.machine

    def count_slots(self) -> int:
        """Ask the executor for its slots, and remember the answer or the error."""
        try:
            self.slots, self.executor_error = slots(self._executor), ""
        except ToolUseError as error:
            self.slots, self.executor_error = 0, scrub(error.message, self._settings)
            raise
        return self.slots

    def capacity(self) -> Capacity | None:
        return heartbeats.own_capacity(self._settings)

    def progress(self) -> dict[str, Progress]:
        """The progress of each job that is running here, by request id."""
        return self._leases.progress()

    def holds_result(self) -> bool:
        """Whether a finished result is waiting here for the store."""
        return bool(self._undelivered(self._table.latest()))

    def wake(self) -> None:
        """Have a `drain` that is under way look for more work."""
        self._wakeup.set()

    def stop(self) -> None:
        """Stop the running jobs, and return their requests to the queue."""
        self._stopping.set()
        self._wakeup.set()

    def drain(self) -> list[Request]:
        """Run requests until none is ready or running. Returns each as it stands after its run."""
        ran: list[Request] = []
        jobs: dict[str, Future[Request]] = {}
        with ThreadPoolExecutor(1024, thread_name_prefix="job") as pool:
            try:
                while True:
                    self._wakeup.clear()
                    try:
                        for request_id in [request_id for request_id, job in jobs.items() if job.done()]:
                            ran.append(jobs.pop(request_id).result())
                        while not self._stopping.is_set() and (taken := self._take(jobs.keys())):
                            job = jobs[taken.request.id] = pool.submit(self._run_job, taken)
                            job.add_done_callback(lambda _: self._wakeup.set())
                    except Exception as error:
                        if not jobs:
                            raise
                        unexpected = not isinstance(error, ToolUseError)
                        log.warning("The worker will try again. %s", error, exc_info=unexpected)
                    if not jobs:
                        return ran
                    if not any(job.done() for job in jobs.values()):
                        self._wakeup.wait(self._settings.poll_seconds)
            except BaseException:
                if jobs:
                    self.stop()  # Each hands its request back.
                raise

    def run_next(self) -> Request | None:
        """Run one request in this thread, and return it as it ended. None if none is ready."""
        taken = self._take(())
        return self._run_job(taken) if taken else None

    def _take(self, busy: Collection[str]) -> _ClaimedJob | None:
        """Claim the next request. `busy` has the ids of those that this worker is running."""
        folders, settings, table = self._folders, self._settings, self._table

        def abandoned(request: Request, *, with_result: bool) -> bool:
            return (
                request.id not in busy and folders.is_abandoned(request) and folders.has_result(request) == with_result
            )

        with self._using_work_dir():
            self._reclaimer.run(
                orphaned=lambda request: abandoned(request, with_result=False),
                spared=lambda request: request.id in busy or abandoned(request, with_result=True),
                log_tail=lambda request: self._tail(folders.log(request)),
            )
            # Handing in a finished result takes no slot and no GPU time.
            for request in self._undelivered(table.latest()):
                if request.id not in busy and (taken := self._claim(request, None, gpu=False)):
                    return taken
            if len(busy) >= self.count_slots():
                return None
            capacity, snapshot = self.capacity(), table.latest()
            gpu = capacity.gpu if capacity else settings.executor == "ray"
            for request in lifecycle.ready(snapshot, settings, gpu):
                if capacity and too_large(request, capacity) and self._fits_another(request, snapshot):
                    continue
                if request.id not in busy and (taken := self._claim(request, capacity, gpu=gpu)):
                    return taken
        return None

    def _claim(self, request: Request, capacity: Capacity | None, *, gpu: bool) -> _ClaimedJob | None:
        try:
            (lock := self._folders.lock(request)).acquire()
        except Timeout:
            return None
        claimed = None
        try:
            if request.state == "pending":
                claimed = lifecycle.claim(self._table, self._settings, request.id, self.machine, gpu=gpu)
            elif self._folders.has_result(request):
                claimed = request  # It is still under this machine's lease.
        finally:
            if claimed is None:
                lock.release()
        return _ClaimedJob(claimed, lock, capacity, gpu) if claimed else None

    def _undelivered(self, snapshot: StoreSnapshot) -> list[Request]:
        folders, machine = self._folders, self.machine
        own = [r for r in lifecycle.running(snapshot.requests.values()) if r.lease and r.lease.machine == machine]
        return [r for r in (*own, *lifecycle.ready(snapshot, self._settings, gpu=False)) if folders.has_result(r)]

    def _fits_another(self, request: Request, snapshot: StoreSnapshot) -> bool:
        """Whether another live worker could take the request. One without a heartbeat may be of any size."""
        known, others = (
            heartbeats.registered(snapshot),
            heartbeats.alive(snapshot, self._settings).keys() - {self.machine},
        )
        return any(machine not in known or known[machine].takes(request) for machine in others)

    def _run_job(self, taken: _ClaimedJob) -> Request:
        claimed, capacity, table, settings = taken.request, taken.capacity, self._table, self._settings
        log.info(f"{_DOING[claimed.kind]} (request %s).", claimed.model, claimed.suite, claimed.id)
        held = self._leases.hold(claimed, taken.gpu)
        try:
            try:
                self._do(held, capacity)
            except JobInterrupted as gone:
                note, tail = scrub(gone.failure.reason, settings)[:1000], self._tail(self._folders.log(claimed))
                log.warning("Request %s: %s", claimed.id, note)
                lifecycle.interrupt(table, settings, held.claimed, note, tail)
            except JobFailed as failed:
                self._fail(held.claimed, failed)
            except _Stopping:
                lifecycle.release(table, held.claimed)
            except KeyboardInterrupt:
                lifecycle.release(table, held.claimed)
                raise
        except lifecycle.LeaseLost:
            log.warning("Request %s is no longer this worker's.", claimed.id)
        finally:
            self._leases.drop(held)
            taken.lock.release()
        requests = table.latest().requests
        with suppress(OSError):
            self._folders.sweep(requests.values())
        return requests.get(claimed.id, claimed)

    def _do(self, held: HeldLease, capacity: Capacity | None) -> None:
        """Run a job and publish its result. Raises `UnavailableError` only if the store cannot take the result now."""
        request, folders = held.claimed, self._folders

        def report(progress: Progress) -> None:
            if self._stopping.is_set():
                raise _Stopping
            self._leases.report(held, progress)

        with _as_job_failure(request):
            if not folders.has_result(request):
                if capacity and (reason := too_large(request, capacity)):
                    advice = "Request it in a 16-bit dtype, or run it yourself with `tooluse1 run` and upload the file."
                    raise outcomes.PermanentFailure("model_too_large", reason, advice)
                outcomes.prepare(self._table, request, folders.of(request))
                folders.keep(request, self._executor.run(request, folders.of(request), report))
            publish = outcomes.validate(self._table, self._settings, request, folders.result(request))
        with _as_job_failure(request, storing=True):
            row = lifecycle.finish_with(self._table, held.claimed, publish)
        folders.clear(request)
        if request.follow_up:
            log.info("Submission %s (%s): %s", row.id, row.trust, row.history[-1].note)
        else:
            log.info("%s scored %.3f (submission %s).", request.model, row.score, row.id)

    def _fail(self, claimed: Request, failed: JobFailed) -> None:
        failure, refused = failed.failure, failed.failure.code == "invalid_result"
        tail = self._tail(failure.log_tail or (self._folders.log(claimed) if refused else ""))
        failure = failure.replace(reason=scrub(failure.reason, self._settings)[:1000], log_tail=tail)
        log.warning("Request %s: %s", claimed.id, failure.reason)
        lifecycle.fail(self._table, self._settings, claimed, failure, transient=failed.passing)
        # Hours of outputs outlast any other failure, so that the next run of this request resumes.
        if refused:
            self._folders.clear(claimed)

    def _tail(self, text: str) -> str:
        return "\n".join(scrub(text, self._settings).strip().split("\n")[-30:])[-3000:]

    @contextmanager
    def _using_work_dir(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnavailableError(
                "work_dir_unavailable",
                f"The worker cannot use {self._settings.work_dir} ({error.strerror}). Free some space there, or set "
                "TOOLUSE1_WORK_DIR to a writable folder.",
            ) from error


@contextmanager
def _as_job_failure(request: Request, *, storing: bool = False) -> Iterator[None]:
    """Turn any error into `JobFailed`, so that a request is never left running with no reason."""
    try:
        yield
    except (JobFailed, lifecycle.LeaseLost, _Stopping):
        raise
    except ToolUseError as error:
        # Waiting mends a store that is out of reach, but not a damaged file in it.
        if storing and isinstance(error, UnavailableError) and not error.code.startswith("corrupt"):
            raise
        raise JobFailed(error.code, error.message) from error
    except Exception as error:
        log.exception("The worker failed on request %s.", request.id)
        reason = f"The worker failed: {type(error).__name__}: {error}"
        raise JobFailed("worker_error", reason, traceback.format_exc()) from error
