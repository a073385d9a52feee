"""Making a results file fit a board's limits, by cutting the middle out of long thoughts. No verdict changes."""

import hashlib
from typing import Any

from tooluse1.core import decoding
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.core.text import some
from tooluse1.results.grading import Graded, describe, grade_results
from tooluse1.results.reading import DEFAULT_LIMITS, Limits
from tooluse1.results.schema import Results
from tooluse1.results.writing import dumps

_GAP = "\n[trimmed]\n"
_SHORTEST = 1024

Record = dict[str, Any]


def size_problem(raw: bytes, results: Results, limits: Limits = DEFAULT_LIMITS) -> str | None:
    """Which of a board's size limits a file breaks, if any."""
    texts = (text for record in results.records for text in (*record.outputs, *record.user_outputs))
    if (longest := max(map(_size, texts), default=0)) > limits.max_output_bytes:
        return f"an output has {decoding.size(longest)}, and the limit is {decoding.size(limits.max_output_bytes)}"
    if len(raw) > limits.max_bytes:
        return f"the file has {decoding.size(len(raw))}, and the limit is {decoding.size(limits.max_bytes)}"
    return None


def trim(raw: bytes, graded: Graded, limits: Limits = DEFAULT_LIMITS) -> bytes:
    """The file with as much of each text as `limits` leave room for. One that fits is returned as it is.

    Args:
        raw: The file's bytes, after gunzip.
        graded: That file, graded.
        limits: The board's.
    """
    if not size_problem(raw, graded.results, limits):
        return raw
    file = decoding.parse(decoding.decode(raw), limits.max_depth, len(raw))
    sizes = [_size(text) for record in file["records"] for text in (*record["outputs"], *_reasoning(record))]
    room = limits.max_output_bytes
    while room > _SHORTEST and sum(min(size, room) for size in sizes) > limits.max_bytes:
        room //= 2
    while True:
        records = [_shortened(record, room, graded) for record in file["records"]]
        cut = sum(new["outputs"] != old["outputs"] for new, old in zip(records, file["records"], strict=True))
        mark = {"records_cut": cut, "source_sha256": hashlib.sha256(raw).hexdigest()}
        short = file | {"trimmed": _with_earlier(mark, graded.results), "records": records}
        results = Results.model_validate(short)
        data = dumps(short | {"summary": grade_results(results, graded.suite).to_json()})
        if not (problem := size_problem(data, results, limits)):
            return data
        if room <= _SHORTEST:
            raise _does_not_fit(problem, results, graded)
        room //= 2


def _with_earlier(mark: dict[str, Any], results: Results) -> dict[str, Any]:
    """Trimming a file again must not make it look replayable."""
    return mark | {"records_cut": max(mark["records_cut"], results.trimmed.records_cut if results.trimmed else 0)}


def _shortened(record: Record, room: int, graded: Graded) -> Record:
    """Token ids go, since they take more room than the text that they spell."""
    short = {key: value for key, value in record.items() if key != "token_ids"}
    if thoughts := _reasoning(record):
        short["reasoning"] = [_cut(text, room) for text in thoughts]
    outputs = [_cut(text, room) for text in record["outputs"]]
    if outputs != record["outputs"] and _grades_alike(record, outputs, graded):
        short["outputs"] = outputs
    return short


def _grades_alike(record: Record, outputs: list[str | None], graded: Graded) -> bool:
    unit, options = _unit(record.get("case"), record.get("protocol"), graded), graded.results.settings.play_options
    try:
        verdict = graded.suite.transcript(unit, outputs, record.get("user_outputs") or (), options).verdict
    except InputError:  # The episode took another course, and ran out of outputs or left some over.
        return False
    return verdict.reason == graded.verdicts[unit].reason


def _unit(case: Any, protocol: str | None, graded: Graded) -> Unit:
    return Unit(case, protocol or graded.suite.protocols[0])


def _cut(text: Any, room: int) -> Any:
    """The opening mark of a thought is at the start, and its closing mark and the answer are at the end."""
    if _size(text) <= room:
        return text
    data, head = text.encode(), room // 4
    return data[:head].decode(errors="ignore") + _GAP + data[head + len(_GAP) - room :].decode(errors="ignore")


def _reasoning(record: Record) -> list[Any]:
    return record["reasoning"] if isinstance(record.get("reasoning"), list) else []


def _size(text: Any) -> int:
    return len(text.encode()) if isinstance(text, str) else 0


def _does_not_fit(problem: str, results: Results, graded: Graded) -> InputError:
    whole = [
        describe(_unit(record.case, record.protocol, graded), graded.suite)
        for record in results.records
        if max(map(_size, [*record.outputs, *record.user_outputs]), default=0) > _SHORTEST
    ]
    cause = f" Cutting these would change a verdict: {some(whole, 3)}." if whole else ""
    return InputError(
        "too_large",
        f"The file cannot be made to fit: {problem}.{cause} Run with a lower --max-new-tokens, or ask the board's "
        "operator for higher limits.",
    )
