"""A cache of graded files, bounded by their size. However many readers ask for a file, it is graded once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future

from submissions.intake.lanes import LANES
from submissions.store.records import Row
from tooluse1.report.overview import Overview
from tooluse1.results.grading import Graded

_MAX_FILES, _MAX_BYTES = 16, 128 * 2**20


class GradedCache:
    """Drops the least recently used files. The last two always stay, since Compare needs both."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: OrderedDict[Hashable, tuple[Overview, int]] = OrderedDict()
        self._grading: dict[Hashable, Future[Overview]] = {}

    def get(self, key: Hashable, row: Row, grade: Callable[[], Graded]) -> Overview:
        mine: Future[Overview] = Future()
        with self._lock:
            if key in self._held:
                self._held.move_to_end(key)
                return self._held[key][0]
            shared = self._grading.setdefault(key, mine)
        if shared is not mine:
            return shared.result()
        try:
            with LANES.place(row.suite, row.size_bytes):
                found = Overview(grade())
            self._keep(key, found, row.size_bytes)
            mine.set_result(found)
            return found
        except BaseException as error:
            mine.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._grading[key]

    def _keep(self, key: Hashable, found: Overview, size: int) -> None:
        with self._lock:
            held = self._held
            held[key] = found, size
            while len(held) > _MAX_FILES or (len(held) > 2 and sum(size for _, size in held.values()) > _MAX_BYTES):
                held.popitem(last=False)
