"""Upstream's simulators in a child process, which gets no environment and limits its own time and memory."""

import atexit
import importlib.util
import json
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from tooluse1.core.errors import UnavailableError
from tooluse1.suites.bfcl.data import Case, Data
from tooluse1.suites.bfcl.parse import TooCostly

Invocation = tuple[str, tuple[Any, ...], dict[str, Any]]
"""A method's name, with its positional and its named arguments."""

_PROGRAM = Path(__file__).with_name("simulators.py")


class Sandbox:
    """One child for all episodes and threads. It starts on first use, and again if it has ended."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._lock = threading.Lock()
        self._keys = count()
        self._ended: deque[int] = deque()
        self._child: subprocess.Popen[bytes] | None = None
        self._parent = os.getpid()
        self._known: set[int] = set()

    def session(self, case: Case) -> "Session":
        """Fresh simulators for one episode. They are dropped when the session is."""
        session = Session(self, next(self._keys), case)
        # The collector may run while the lock is held, so the child is told along with the next request.
        weakref.finalize(session, self._ended.append, session.key)
        return session

    def ask(self, session: "Session") -> dict[str, Any]:
        """The reply to a session's latest request. A new child is sent the earlier ones first."""
        with self._lock:
            if self._parent != os.getpid():  # A fork must not share its parent's pipes.
                self._child, self._parent, self._known = None, os.getpid(), set()
            for _ in range(2):
                try:
                    return self._exchange(session)
                except (OSError, ValueError):
                    self.stop()
                except BaseException:  # An interrupted exchange would leave its reply for the next one.
                    self.stop()
                    raise
        raise UnavailableError(
            "simulator_failed",
            f"The process that runs BFCL's simulators ended twice in {session.case.id}, so nothing was graded. "
            "Check that mpmath is installed and that the machine has free memory, then try again.",
        )

    def stop(self) -> None:
        child, self._child, self._known = self._child, None, set()
        atexit.unregister(self.stop)
        if child and self._parent == os.getpid():
            child.kill()
            with suppress(OSError), child:  # Closes the pipes, and waits.
                pass

    def _exchange(self, session: "Session") -> dict[str, Any]:
        child = self._child or self._start()
        assert child.stdin and child.stdout
        row, reply = session.case.row, {}
        for request in session.requests[-1:] if session.key in self._known else session.requests:
            setup = None
            if session.key not in self._known:
                setup = row["involved_classes"], row["initial_config"], session.case.category.endswith("long_context")
            ended = [self._ended.popleft() for _ in range(len(self._ended))]
            self._known.difference_update(ended)
            self._known.add(session.key)
            child.stdin.write(pickle.dumps((ended, session.key, setup, *request)))
            child.stdin.flush()
            reply = json.loads(child.stdout.readline())
        return reply

    def _start(self) -> "subprocess.Popen[bytes]":
        # One hash seed, because some messages list a set. Windows cannot start Python without SYSTEMROOT.
        environment = {"PYTHONHASHSEED": "0", "TZ": "UTC", "MPMATH_NOGMPY": "1"}
        environment |= {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        mpmath = importlib.util.find_spec("mpmath")
        library = str(Path(mpmath.origin).parents[1]) if mpmath and mpmath.origin else ""
        command = [sys.executable, "-S", "-P", "-B", str(_PROGRAM)]
        self._child = child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )
        atexit.register(self.stop)
        assert child.stdin
        child.stdin.write(pickle.dumps((library, self._data.sources, self._data.modules)))
        return child


class Session:
    """The model's simulators and the gold calls' ones, for one episode. Both methods raise `TooCostly`."""

    def __init__(self, sandbox: Sandbox, key: int, case: Case) -> None:
        self._sandbox, self.key, self.case = sandbox, key, case
        self.requests: list[tuple[str, list[Invocation]]] = []

    def act(self, calls: list[Invocation]) -> list[str]:
        """Make the model's calls, and return what each gave."""
        return list(self._ask("act", calls))

    def check(self, calls: list[Invocation]) -> dict[str, Any]:
        """Make a turn's gold calls, and return the differences in `state`, the `missing` results, or nothing."""
        return dict(self._ask("check", calls))

    def _ask(self, action: str, calls: list[Invocation]) -> Any:
        self.requests.append((action, calls))
        reply = self._sandbox.ask(self)
        if "too_costly" in reply:
            raise TooCostly(reply["too_costly"])
        return reply["value"]
