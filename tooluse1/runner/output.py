"""The output path: claiming it, finding earlier work there, and never destroying what it holds."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted, some
from tooluse1.results.carried import read_own_file
from tooluse1.results.grading import suite_of
from tooluse1.runner import checkpoint
from tooluse1.runner.state import Header, State
from tooluse1.suites.repeated import repeated


def default_output(model: str, suite: str) -> Path:
    name = re.sub(r"[^\w.-]+", "--", model).strip(".-")[-80:] or "model"
    return Path("results") / f"{name}.{suite}.json"


@contextmanager
def claimed(output: Path) -> Iterator[None]:
    """Hold `output` against other runs. Taking the lock also proves that the folder can be written to."""
    try:
        if output.exists() and not output.is_file():
            kind = "a folder" if output.is_dir() else "not a regular file"
            raise InputError("bad_output", f"--output {output} is {kind}. Name a file, such as results.json.")
        output.parent.mkdir(parents=True, exist_ok=True)
        # The longest name that the run will need.
        lock_path = output.with_name(f".{output.name}.checkpoint.lock")
        lock = FileLock(lock_path)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            "output_in_use", f"Another run is writing {output}. Wait for it, or choose another --output."
        ) from None
    except OSError as error:
        raise InputError("bad_output", f"Cannot write {output}: {error.strerror}. Choose another --output.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            lock_path.unlink()
        lock.release()


def earlier_work(output: Path, suite: Suite, resume: bool) -> State | None:
    """The run to resume, if any. One that began on an earlier version with the same prompts goes on under this one."""
    state = _load(output, suite, resume)
    began = state.header.suite if state else {}
    if began.get("name") == suite.name and suite.accepts(str(began.get("digest"))) and began["digest"] != suite.digest:
        began.update(digest=suite.digest, version=suite.version)
    return state


def _load(output: Path, suite: Suite, resume: bool) -> State | None:
    journal = checkpoint.path_for(output)
    if journal.exists():
        if not resume:
            raise InputError(
                "unfinished_run",
                f"{output} has an unfinished run. Add --resume to continue it, or delete {journal} to start again.",
            )
        return checkpoint.load(journal)
    if resume and output.exists() and output.stat().st_size:
        try:
            results = read_own_file(output).results
            # With another seed, the cause is better told by comparing the two headers than by a digest.
            reseeded = results.suite.name == suite.name and (results.suite.twins or suite.fresh_set)
            played = suite_of(results) if reseeded else repeated(suite, results.suite.repeats)
            return State.from_results(results, played)
        except InputError as error:
            raise InputError(error.code, f"Cannot resume {output}. {error.message}") from None
    return None


def earlier_suite(output: Path) -> Suite | None:
    """The user's own suite that the run at `output` carries, if there is such a run."""
    journal = checkpoint.path_for(output)
    try:
        if journal.exists():
            definition = checkpoint.load(journal).header.suite.get("definition")
        else:
            definition = read_own_file(output).results.suite.definition
    except (InputError, OSError):
        return None  # `earlier_work` says what is wrong with it.
    return suites.carried(definition) if isinstance(definition, dict) else None


def refuse_changes(before: dict[str, Any], after: dict[str, Any]) -> None:
    if changes := list(_changes(before, after, "")):
        raise InputError(
            "resume_mismatch",
            f"Cannot resume with different settings: {some(changes, 6, '; ')}. "
            "Repeat the original command, or choose another --output.",
        )


def _changes(before: Any, after: Any, path: str) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _changes(before.get(key), after.get(key), f"{path}.{key}" if path else key)
    elif before != after:
        was, now = ("unset" if value is None else quoted(value) for value in (before, after))
        yield "--model names another model" if path == "model.source_hash" else f"{path} was {was} and is now {now}"


def holds_run(output: Path, header: Header) -> bool:
    """Whether `output` is an earlier stage of this very run, which may be replaced."""
    try:
        results = read_own_file(output).results
    except InputError:
        return False
    timings = getattr(results, "timings", None)
    started = timings.get("started") if isinstance(timings, dict) else None
    return started == header.timings.started and results.model.id == header.model["id"]


def move_aside(output: Path) -> Path:
    names = (output.with_name(f"{output.stem}.old{number}{output.suffix}") for number in count(1))
    return output.rename(next(name for name in names if not name.exists()))
