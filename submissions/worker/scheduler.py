"""The APScheduler job that looks for others' changes and for work."""

import logging
import threading
import time
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

from submissions.settings import Settings
from submissions.store.table import Table
from submissions.worker.jobs import Worker
from submissions.worker.local import LocalExecutor
from tooluse1.errors import ToolUseError

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, settings: Settings, table: Table) -> None:
        self.last_tick: float | None = None
        self._settings = settings
        self._table = table
        self._worker: Worker | None = None
        self._scheduler: BackgroundScheduler | None = None
        self._switching = threading.Lock()
        self._working = threading.Lock()
        self._wanted = threading.Event()

    def start(self) -> None:
        with self._switching:
            if self._scheduler is not None:
                return
            if self._settings.executor == "local":
                self._worker = Worker(self._settings, self._table, LocalExecutor(self._settings))
            # One tick may be busy with a job for hours, and the others have to go on beside it.
            defaults = {"misfire_grace_time": None, "max_instances": 3}
            self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
            seconds = self._settings.poll_seconds
            self._scheduler.add_job(self._tick, "interval", seconds=seconds, next_run_time=datetime.now(UTC))
            self._scheduler.start()

    def wake(self) -> None:
        """Tick now as well."""
        with self._switching:
            if self._scheduler is not None:
                self._scheduler.add_job(self._tick)

    def stop(self) -> None:
        with self._switching:
            scheduler, self._scheduler = self._scheduler, None
            if self._worker is not None:
                self._worker.stop()
            if scheduler is not None:
                scheduler.shutdown()

    def _tick(self) -> None:
        self.last_tick = time.time()
        self._table.latest()
        # The flag catches a request that arrives just as the busy tick finds the queue empty.
        self._wanted.set()
        while self._worker and self._wanted.is_set() and self._working.acquire(blocking=False):
            try:
                self._wanted.clear()
                self._worker.drain()
            except ToolUseError as error:
                log.warning("The worker will try again. %s", error)
            finally:
                self._working.release()
