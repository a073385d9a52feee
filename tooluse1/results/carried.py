"""Grading a user's own file, which may carry its suite's definition. A board never uses one."""

import gzip
from dataclasses import replace
from pathlib import Path

from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite
from tooluse1.results.reading import DEFAULT_LIMITS, Loaded, read_file
from tooluse1.results.schema import Results

_WITH_A_SUITE = replace(DEFAULT_LIMITS, max_bytes=2**30)
"""The largest suite is as large as a results file may otherwise be."""


def carried_suite(results: Results) -> Suite | None:
    """The suite whose definition a file carries, if it carries one."""
    definition = results.suite.definition
    return None if definition is None else suites.carried(definition)


def read_own_file(path: Path) -> Loaded:
    """`read_file`, with room for a definition."""
    try:
        return read_file(path)
    except InputError as error:
        if error.code != "too_large" or not path.is_file():
            raise
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            if b'"definition"' not in (gzip.GzipFile(fileobj=file) if zipped else file).read(1024):
                raise
    return read_file(path, _WITH_A_SUITE)
