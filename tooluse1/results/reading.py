"""Reading a results file as people bring it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tooluse1.core import decoding
from tooluse1.core.definitions import digest_of
from tooluse1.core.errors import InputError
from tooluse1.core.text import field_path, quoted, some
from tooluse1.results.schema import FORMAT, Results
from tooluse1.results.screening import HOW_TO_FIT, screen

_CHECKPOINT = re.compile(r'\s*\{\s*"format"\s*:\s*"tooluse1-checkpoint/')
HOW_TO_IMPORT = (
    "Convert the model's result folder with `tooluse1 import FOLDER --model-id NAME`, and use what it writes."
)
_EXPECTED = {
    "string_type": "must be text",
    "string_too_short": "must not be empty",
    "bool_type": "must be true or false",
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "list_type": "must be a list",
    "model_type": "must be an object",
    "greater_than": "must be above 0",
    "less_than": "is too large",
    "missing": "is missing",
}


@dataclass(frozen=True, slots=True)
class Limits:
    max_bytes: int = 64 * 2**20
    """The whole file, after gunzip."""
    max_output_bytes: int = 256 * 2**10
    """One output, as UTF-8."""
    max_depth: int = 64


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, slots=True)
class Loaded:
    raw: bytes
    """The bytes as received, after gunzip."""
    results: Results


def read_results(data: bytes, limits: Limits = DEFAULT_LIMITS) -> Loaded:
    """Check a file's form. Whether its records fit their suite is for `grade_results` to say."""
    raw = decoding.inflate(data, limits.max_bytes, HOW_TO_FIT)
    screen(raw, limits.max_depth, limits.max_output_bytes)
    text = decoding.decode(raw)
    if _CHECKPOINT.match(text):
        raise InputError(
            "checkpoint",
            "This is the checkpoint of an unfinished run, not its results. Repeat the `tooluse1 run` command with "
            "--resume, then use the .json file that it writes.",
        )
    try:
        value = decoding.parse(text, limits.max_depth, limits.max_bytes)
        _check_format(value)
    except InputError:
        refuse_foreign(text, limits)
        raise
    try:
        results = Results.model_validate(value)
    except ValidationError as error:
        raise _invalid(error, value) from None
    _check_outputs(results, limits.max_output_bytes)
    if results.suite.definition is not None and digest_of(results.suite.definition) != results.suite.digest:
        raise InputError(
            "wrong_digest",
            "The suite's definition in this file does not fit its digest, so one of them was edited. "
            "Change the suite's own file instead, and run the model again.",
        )
    return Loaded(raw, results)


def refuse_foreign(text: str, limits: Limits = DEFAULT_LIMITS) -> None:
    """Raise if this is a result or score file of another harness, each of which has a JSON object on every line."""
    line = text.lstrip().partition("\n")[0]
    if '"format"' in line[:200] or not any(f'"{key}"' in line for key in ("result", "correct_count")):
        return
    try:
        first = decoding.parse(line, limits.max_depth, limits.max_bytes)
    except InputError:
        return
    if isinstance(first, dict) and ({"id", "result"} <= first.keys() or "correct_count" in first):
        kind = "a score file, which is never read," if "correct_count" in first else "a result file"
        raise InputError(
            "not_results", f"This is {kind} of BFCL's or ACEBench's own harness. {HOW_TO_IMPORT}"
        ) from None


def read_file(path: Path, limits: Limits = DEFAULT_LIMITS) -> Loaded:
    if path.is_dir():
        raise InputError(
            "unreadable_file",
            f"{path} is a folder. Name the results file in it, or `tooluse1 import` another harness's.",
        )
    try:
        with path.open("rb") as file:
            data = file.read(limits.max_bytes + 1)
    except OSError as error:
        raise InputError("unreadable_file", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return read_results(data, limits)


def _check_format(value: Any) -> None:
    found = value.get("format") if isinstance(value, dict) else None
    if found == FORMAT:
        return
    if isinstance(found, str) and re.fullmatch(r"tooluse1-results/[1-9][0-9.]{0,8}", found):
        raise InputError(
            "newer_format", f"The file's format is {found}, and this version reads {FORMAT}. Upgrade tooluse1."
        )
    if not isinstance(value, dict):
        seen = "it is not a JSON object"
    elif found is None:
        seen = f'it has no "format" (its keys: {some([quoted(key, 30) for key in value]) or "none"})'
    else:
        seen = f'its "format" is {quoted(found)}'
    raise InputError(
        "not_results",
        f"This is not a ToolUse.1 results file: {seen}. Use the file that `tooluse1 run` wrote, "
        f'or write one with "format": "{FORMAT}" as docs/results-format.md describes.',
    )


def _invalid(error: ValidationError, value: dict[str, Any]) -> InputError:
    problems = []
    for problem in error.errors(include_url=False, include_input=False)[:5]:
        steps = problem["loc"]
        where = field_path(steps)
        if (
            steps[:1] == ("records",)
            and len(steps) > 2
            and isinstance(case := value["records"][steps[1]].get("case"), str)
        ):
            where += f" (case {quoted(case)})"
        problems.append(f"{where} {_EXPECTED.get(problem['type'], 'is not valid')}")
    rest = error.error_count() - len(problems)
    return InputError(
        "invalid_results",
        f"The results file does not fit its format: {'; '.join(problems)}{f'; and {rest} more' if rest else ''}. "
        "See docs/results-format.md.",
    )


def _check_outputs(results: Results, max_bytes: int) -> None:
    oversized = [
        quoted(record.case)
        for record in results.records
        if any(text and len(text.encode()) > max_bytes for text in (*record.outputs, *record.user_outputs))
    ]
    if oversized:
        raise InputError(
            "too_large",
            f"An output is larger than the limit of {decoding.size(max_bytes)} in: {some(oversized)}. {HOW_TO_FIT}",
        )
