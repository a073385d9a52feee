"""Background seeding: bundled results whose grading needs a download are added after the board has opened."""

import logging
import threading

from submissions.intake import admission
from submissions.settings import ServiceSettings
from submissions.store.table import StoreTable
from tooluse1.core.errors import ToolUseError

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 3600.0


class BackgroundSeeder:
    """Retries the seeding in a thread, with exponential backoff, until every file is in."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings = settings
        self._table = table
        self._stopped: threading.Event | None = None

    def start(self) -> None:
        if self._settings.seed_results and not self._table.read_only and self._stopped is None:
            self._stopped = threading.Event()
            # Not a job of the scheduler, whose shutdown would wait for a download.
            threading.Thread(target=self._run, args=(self._stopped,), name="late-seeds", daemon=True).start()

    def stop(self) -> None:
        """A file that is being graded may still be added, and whatever is left waits for the next start."""
        stopped, self._stopped = self._stopped, None
        if stopped:
            stopped.set()

    def _run(self, stopped: threading.Event) -> None:
        pause = FIRST_PAUSE_SECONDS
        while not self._attempt() and not stopped.wait(pause):
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _attempt(self) -> bool:
        try:
            return admission.seed(self._table, self._settings, late=True)
        except Exception as error:
            unexpected = not isinstance(error, ToolUseError)
            log.warning("Seeding failed, and will be tried again. %s", error, exc_info=unexpected)
            return False
