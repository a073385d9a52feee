"""Reading and grading a user's own file, which may be larger than a board takes and carry its suite's definition."""

import gzip
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tooluse1 import suites
from tooluse1.core.suite import Suite
from tooluse1.results.reading import DEFAULT_LIMITS, Loaded, read_file
from tooluse1.results.schema import FORMAT, Results

_MAX_INFLATED = 8 * 2**30


def carried_suite(results: Results) -> Suite | None:
    """The suite whose definition a file carries, if it carries one. A board never uses it."""
    definition = results.suite.definition
    return None if definition is None else suites.carried(definition)


def read_own_file(path: Path) -> Loaded:
    """`read_file` without a board's size limits, so that whatever `run` wrote can be read back."""
    room = DEFAULT_LIMITS.max_bytes
    with suppress(OSError, EOFError, zlib.error):  # `read_file` says what is wrong.
        room = max(room, _size_if_results(path))
    return read_file(path, replace(DEFAULT_LIMITS, max_bytes=room, max_output_bytes=room))


def _size_if_results(path: Path) -> int:
    """The size after gunzip of a file that opens as ours do. Anything else, such as weights, is not read whole."""
    if not path.is_file():
        return 0
    with path.open("rb") as file:
        zipped = file.peek(2).startswith(b"\x1f\x8b")
        stream = gzip.GzipFile(fileobj=file) if zipped else file
        if FORMAT.encode() not in stream.read(1024).replace(b"\0", b""):
            return 0
        return stream.seek(_MAX_INFLATED) if zipped else path.stat().st_size
