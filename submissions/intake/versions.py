"""Rows from other versions of a suite: finding the version that grades them, and carrying them over.

A row carries over to the installed version when the prompts are the same, as after a corrected label.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from submissions.store import layout
from submissions.store.records import Row
from submissions.store.table import Edit, StoreTable
from tooluse1 import suites
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted
from tooluse1.results.schema import Results

if TYPE_CHECKING:
    from tooluse1.stats.paired import Comparison

# A file may claim anything as its digest, and a digest becomes a path.
_DIGEST = re.compile("sha256:[0-9a-f]{64}")


def suite_for(table: StoreTable, name: str, digest: str, version: str | None = None) -> Suite:
    """The installed suite if it has this digest, and otherwise that version's cases with the installed grader."""
    suite = suites.by_name(name)
    if digest == suite.digest:
        return suite
    if version is None:
        rows = table.latest().rows.values()
        version = next((row.suite_version for row in rows if row.digest == digest and row.suite == name), None)
    if version is None:
        raise InputError("other_version", f"No result here has the digest {quoted(digest)} of {name}. Check it.")
    return _at_version(table, suite, digest, version)


def suite_of(table: StoreTable, row: Row) -> Suite:
    """The version of its suite that a row was graded with."""
    return suite_for(table, row.suite, row.digest, row.suite_version)


@lru_cache(maxsize=16)
def _at_version(table: StoreTable, suite: Suite, digest: str, version: str) -> Suite:
    return suite.at_version(digest, version, lambda: table.corpus(digest))


def carries_over(table: StoreTable, digest: str, suite: Suite) -> bool:
    """Whether outputs recorded for another digest answer the same prompts as `suite` asks."""
    if digest == suite.digest or not _DIGEST.fullmatch(digest):
        return False
    try:
        earlier = _at_version(table, suite, digest, "")
    except ToolUseError as error:
        if error.code not in ("other_version", "corrupt_corpus"):
            raise
        # With no cases to compare, only the suite's own list of releases can vouch for the digest.
        return suite.accepts(digest)
    return suite.asks_the_same(earlier)


def carry_over(table: StoreTable, results: Results, suite: Suite) -> Results:
    """The file relabelled with the digest of `suite` if it carries over, and otherwise unchanged."""
    if results.suite.name != suite.name or not carries_over(table, results.suite.digest, suite):
        return results
    # The score that it claims was for other expectations, so a different one now says nothing against it.
    renamed = results.suite.model_copy(update={"digest": suite.digest})
    return results.model_copy(update={"suite": renamed, "summary": None})


def store_corpus(table: StoreTable, edit: Edit, suite: Suite) -> None:
    """Store the suite's snapshot, if it has one, with the first row that needs it for later re-grading."""
    path, snapshot = layout.corpus_path(suite.digest), suite.snapshot()
    if snapshot is None or path in edit.files or table.store.read(path) is not None:
        return
    if layout.digest_of(snapshot) != suite.digest:
        raise UnavailableError(
            "invalid_suite",
            f"The digest of {suite.name} is not the SHA-256 of its snapshot. The operator has to correct the suite.",
        )
    edit.files[path] = snapshot


def compare_rows(table: StoreTable, a: Row, b: Row) -> "Comparison":
    """The paired comparison of `b` with `a`, from their stored verdicts."""
    from tooluse1.stats.paired import compare

    if a.suite != b.suite:
        raise InputError(
            "different_suites", f"{a.id} is a result for {a.suite}, and {b.id} for {b.suite}. Choose two of one suite."
        )
    if a.digest != b.digest:
        installed = suites.by_name(a.suite)
        soon = all(row.digest == installed.digest or carries_over(table, row.digest, installed) for row in (a, b))
        remedy = "They can be compared once the operator has re-graded the board" if soon else "Choose two of one"
        raise InputError(
            "different_digests",
            f"{a.id} and {b.id} were graded with different versions of {a.suite} ({a.suite_version}, {a.digest[:15]} "
            f"and {b.suite_version}, {b.digest[:15]}), and scores compare only within one digest. {remedy}.",
        )
    suite = suite_of(table, a)
    return compare(suite, a.passes(suite), b.passes(suite))
