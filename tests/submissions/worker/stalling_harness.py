"""The real `tooluse1 run`, except that it stops dead after saving 200 replies."""

import itertools
import runpy
import sys
import time
from pathlib import Path

from tooluse1.runner.checkpoint import Journal

append, counter = Journal.append, itertools.count(1)


def append_then_stall(*arguments):
    append(*arguments)
    if next(counter) == 200:
        Path(sys.argv[sys.argv.index("--output") + 1]).with_name("stalled").touch()
        time.sleep(600)


Journal.append = append_then_stall
runpy.run_module("tooluse1", run_name="__main__")
