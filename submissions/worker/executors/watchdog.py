"""A parent-death watchdog: given `MODULE ARG...`, it runs as `python -m MODULE ARG...` and exits with its parent.

The parent holds this process's standard input open and never writes to it. However the parent ends, the input closes.
"""

import os
import runpy
import sys
import threading
from contextlib import suppress

import psutil


def _exit_with_parent(pipe: int) -> None:
    try:
        os.read(pipe, 1)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    finally:
        os._exit(1)


def main() -> None:
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A prompt must get an end of file, not wait for ever.
    threading.Thread(target=_exit_with_parent, args=(pipe,), daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
