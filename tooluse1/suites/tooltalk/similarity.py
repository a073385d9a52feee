"""The default text similarity. Its model runs in a subprocess, which holds its memory and no credential."""

import atexit
import contextlib
import json
import logging
import os
import queue
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from tooluse1.core.errors import UnavailableError
from tooluse1.suites.tooltalk import encoder
from tooluse1.suites.tooltalk.encoder import FILES, MODEL, REVISION

Similarity = Callable[[str, str], float]
"""(predicted text, ground-truth text) to a cosine. It is asked only about texts that differ."""

LOAD_SECONDS = 600
"""Long enough for the first download, of 268 MB."""
ANSWER_SECONDS = 120
RETRY_AFTER_SECONDS = 30
"""How long a failed start is repeated, since each attempt takes seconds."""
_CHARACTERS_AT_ONCE = 4000
"""Between two such requests, other threads get their turn."""

_INHERITED = re.compile(
    r"PATH|HOME|USER(NAME|PROFILE)?|LOGNAME|LANG|TEMP|TMP|TMPDIR|SYSTEMROOT|WINDIR|(LOCAL)?APPDATA|HOME(DRIVE|PATH)"
    r"|(HF|HUGGINGFACE|TRANSFORMERS|XDG|SSL|OMP|MKL|OPENBLAS|LC|LD|DYLD)_\w+|PYTHON\w+|\w+_PROXY|\w+_CA_BUNDLE",
    re.IGNORECASE,
)
_SECRET = re.compile("TOKEN|SECRET|KEY|PASSWORD", re.IGNORECASE)


def child_environment(parent: Mapping[str, str]) -> dict[str, str]:
    """Enough to find Python, the cache and the Hub. The child reads strangers' text, so it gets no credential."""
    kept = {name: value for name, value in parent.items() if _INHERITED.fullmatch(name) and not _SECRET.search(name)}
    return kept | {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def prefetch(hub_cache: Path, hub_endpoint: str | None) -> None:
    """A failure is only logged: a run may never need the model, and one that does stops with its outputs saved."""
    try:
        encoder.download(cache_dir=hub_cache, endpoint=hub_endpoint)
    except Exception as error:
        logging.getLogger(__name__).warning("%s could not be downloaded (%s).", MODEL, type(error).__name__)


class _Child:
    """A process that answers each line of JSON with one."""

    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_environment(os.environ),
        )
        # A thread reads, because Windows cannot wait on a pipe with a time limit.
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(self.process.stdout,), daemon=True).start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                self._lines.put(line)
        self._lines.put(b"")

    def send(self, request: Any) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self, seconds: float) -> dict[str, Any]:
        try:
            line = self._lines.get(timeout=seconds)
        except queue.Empty:
            raise ChildProcessError(f"it gave no answer in {seconds:g} seconds") from None
        answer = json.loads(line) if line else {"error": "its process ended, perhaps for lack of memory"}
        if "error" in answer:
            raise ChildProcessError(answer["error"])
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


class DistilBert:
    """A `Similarity` that starts its model on first need and remembers its answers. Threads may share one."""

    def __init__(self, command: Sequence[str] | None = None) -> None:
        # Run by path, since the package may not be installed; -P keeps this folder off the child's import path.
        self._command = command or [sys.executable, "-P", encoder.__file__]
        self._child: _Child | None = None
        self._lock = threading.Lock()
        self._failure = (0.0, "")
        self._cached = lru_cache(maxsize=8192)(self._cosine)

    def __call__(self, predicted: str, expected: str) -> float:
        return 1.0 if predicted == expected else self._cached(predicted, expected)

    def embed(self, texts: Iterable[str]) -> None:
        """Have these texts read together, ahead of the questions about them. Those report any failure."""
        batches: list[list[str]] = []
        for text in dict.fromkeys(texts):
            if not batches or sum(map(len, batches[-1])) + len(text) > _CHARACTERS_AT_ONCE:
                batches.append([])
            batches[-1].append(text)
        with contextlib.suppress(UnavailableError):
            for batch in batches:
                self._request({"embed": batch})

    def _cosine(self, predicted: str, expected: str) -> float:
        return float(self._request([predicted, expected])["cosine"])

    def _request(self, request: Any) -> dict[str, Any]:
        with self._lock:
            until, cause = self._failure
            if time.monotonic() >= until:
                try:
                    return self._ask(request)
                except (OSError, ValueError) as error:
                    cause = str(error) if isinstance(error, ChildProcessError) else type(error).__name__
                    self._failure = time.monotonic() + RETRY_AFTER_SECONDS, cause
        raise UnavailableError(
            "similarity_unavailable",
            f"ToolTalk compares free text with {MODEL}, which could not run ({cause}), so no score was given. "
            f"Try again when the Hub can be reached, or fill the cache with `hf download {MODEL} "
            f"{' '.join(FILES)} --revision {REVISION}`.",
        )

    def _ask(self, request: Any) -> dict[str, Any]:
        if self._child and self._child.process.poll() is not None:
            self.close()
        try:
            if self._child is None:
                self._child = _Child(self._command)
                atexit.register(self.close)
                self._child.receive(LOAD_SECONDS)
            self._child.send(request)
            return self._child.receive(ANSWER_SECONDS)
        except BaseException:
            # After an interruption too: a late answer would be taken for the next question's.
            self.close()
            raise

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            atexit.unregister(self.close)
            child.close()
