"""A run's progress: a bar on a terminal or in a notebook, plain lines elsewhere, and a status file for programs."""

import json
import sys
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from tqdm import tqdm

from tooluse1.core.errors import InputError, ToolUseError
from tooluse1.core.files import write_atomically
from tooluse1.core.text import note, printable

_LINE_SECONDS = 30.0
_UPDATE_SECONDS = 0.25


class ProgressReporter:
    def __init__(self, status_file: Path | None, *, visible: bool = True) -> None:
        """Unless `visible`, only notices are printed."""
        self._visible = visible
        self._status_file = status_file
        self._done = self._total = 0
        self._start: tuple[float, int] | None = None
        self._updated = self._printed = 0.0
        self._written = b""
        self._bar: tqdm | None = None
        try:
            if status_file:
                if status_file.exists() and not status_file.is_file():
                    raise InputError("bad_flag", f"--status-file {status_file} is not a regular file. Name one.")
                status_file.parent.mkdir(parents=True, exist_ok=True)
            self._write_status(None)
        except OSError as error:
            raise InputError("bad_flag", f"Cannot write --status-file {status_file}: {error.strerror}.") from None

    def notify(self, message: str) -> None:
        if self._bar is None:
            note(message)
        else:
            self._bar.write(printable(message), file=sys.stderr)

    def expect(self, total: int) -> None:
        """Starts over, since `--suite all` plays several runs."""
        self._done, self._total, self._start, self._printed = 0, total, None, 0.0
        with suppress(OSError):
            self._write_status(None)

    def progress(self, done: int, failed: int) -> None:
        now, self._done = time.monotonic(), done
        if self._start is None:
            self._begin(now, done)
        elif now - self._updated < _UPDATE_SECONDS and done < self._total:
            return
        self._updated = now
        # Windows refuses to replace a file while it is being read; the next update will do.
        with suppress(OSError):
            self._write_status(None)
        remark = self._remark(now, failed)
        if self._bar is not None:
            self._bar.n = done
            self._bar.set_description_str(remark)
        elif self._visible and (not self._printed or now - self._printed >= _LINE_SECONDS or done == self._total):
            self._printed = now
            note(f"{done}/{self._total} evaluations, {remark}")

    def close(self, error: ToolUseError | None) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
        with suppress(OSError):
            self._write_status(error)

    def _begin(self, now: float, done: int) -> None:
        self._start = (now, done)
        if self._visible and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            self._bar = tqdm(total=self._total, initial=done, bar_format="{bar:30} {n}/{total} {desc}")

    def _remark(self, now: float, failed: int) -> str:
        began, done_before = self._start or (now, 0)
        elapsed, fresh, left = now - began, self._done - done_before, self._total - self._done - failed
        parts = [f"{timedelta(seconds=round(elapsed))} elapsed"]
        if fresh and left:
            # The mean over the whole run, because batches finish in bursts.
            parts.append(f"about {timedelta(seconds=round(elapsed / fresh * left))} left")
        return ", ".join(parts + ([f"{failed} failed"] if failed else []))

    def _write_status(self, error: ToolUseError | None) -> None:
        problem = {"code": error.code, "message": error.message} if error else None
        status = json.dumps({"done": self._done, "total": self._total, "error": problem}).encode()
        if self._status_file and status != self._written:
            write_atomically(self._status_file, status, durable=False)
            self._written = status
