"""Rows made with other versions of a suite: which suite reads them, and which carry over to the installed one."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from submissions.store import layout
from submissions.store.records import Row
from submissions.store.table import Edit, Table
from tooluse1 import suites
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted
from tooluse1.results.schema import Results
from tooluse1.suites.tooluse1 import data
from tooluse1.suites.tooluse1.releases import released_prompts, same_prompts
from tooluse1.suites.tooluse1.suite import ToolUse1

if TYPE_CHECKING:
    from tooluse1.stats.paired import Comparison

# A file may claim anything as its digest, and a digest becomes a path.
_DIGEST = re.compile("sha256:[0-9a-f]{64}")


def suite_for(table: Table, name: str, digest: str, version: str | None = None) -> Suite:
    """The installed suite if it has this digest, and otherwise the corpus that the store kept under today's grader."""
    suite = suites.by_name(name)
    if digest == suite.digest:
        return suite
    if version is None:
        rows = table.latest().rows.values()
        version = next((row.suite_version for row in rows if row.digest == digest and row.suite == name), None)
    if version is None:
        raise InputError("other_version", f"No result here has the digest {quoted(digest)} of {name}. Check it.")
    if not isinstance(suite, ToolUse1):
        raise InputError(
            "other_version",
            f"This result is for version {version} of {name}, and only {suite.version} is installed. Its raw file "
            "can be graded with the release of tooluse1 that had that version.",
        )
    return _kept(table, digest, version)


def suite_of(table: Table, row: Row) -> Suite:
    return suite_for(table, row.suite, row.digest, row.suite_version)


@lru_cache(maxsize=16)
def _kept(table: Table, digest: str, version: str) -> ToolUse1:
    raw = table.corpus(digest)
    return ToolUse1(data.Corpus(data.parse_cases(raw), digest, version, raw))


def carries_over(table: Table, digest: str, suite: Suite) -> bool:
    """Whether outputs recorded for another digest answer the very prompts of `suite`, case for case."""
    if digest == suite.digest or not isinstance(suite, ToolUse1) or not _DIGEST.fullmatch(digest):
        return False
    # The prompts' wording is in the code and outside the digest, so only a release can vouch for it, or against it.
    released = released_prompts(digest) is not None
    if released and not same_prompts(digest, suite.corpus):
        return False
    try:
        earlier = _kept(table, digest, "")
    except UnavailableError as error:
        if error.code != "corrupt_corpus":
            raise
        return released
    return _questions(earlier) == _questions(suite)


def _questions(suite: ToolUse1) -> list[tuple[Any, ...]]:
    return [(case.id, case.tools, case.history, case.user) for case in suite.corpus.cases]


def carried(table: Table, results: Results, suite: Suite) -> Results:
    """The file under the digest of `suite`, if it was made for the same prompts. Otherwise it is unchanged."""
    if results.suite.name != suite.name or not carries_over(table, results.suite.digest, suite):
        return results
    # The score that it claims was for other expectations, so a different one now says nothing against it.
    renamed = results.suite.model_copy(update={"digest": suite.digest})
    return results.model_copy(update={"suite": renamed, "summary": None})


def keep_corpus(table: Table, edit: Edit, suite: Suite) -> None:
    """Store the corpus beside the first row that is graded with it, so that the row outlives it."""
    path = layout.corpus_path(suite.digest)
    if isinstance(suite, ToolUse1) and path not in edit.files and table.store.read(path) is None:
        edit.files[path] = suite.corpus.raw


def compare_rows(table: Table, a: Row, b: Row) -> "Comparison":
    """B against A, from the rows alone."""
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
    return compare(suite, _passes(a, suite), _passes(b, suite))


def _passes(row: Row, suite: Suite) -> dict[Unit, bool]:
    try:
        return {unit: suite.reasons[code].passed for unit, code in row.reason_codes(suite).items()}
    except (KeyError, ValueError):
        raise UnavailableError(
            "corrupt_row", f"The stored verdicts of {row.id} do not fit its suite. The operator has to run `regrade`."
        ) from None
