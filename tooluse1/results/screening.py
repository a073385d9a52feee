"""Finding that a large file is over a limit before it is parsed, which takes up to ten times its size in memory.

Only what is certain is refused here. The exact checks follow on the parsed value.
"""

import json
import re

from tooluse1.core.decoding import size
from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted

HOW_TO_FIT = "If long thoughts are the cause, `tooluse1 trim FILE` writes a copy that fits, with the same verdicts."

_SMALL_FILE, _CHUNK = 4 * 2**20, 2**20
_MARKS = bytes({34: 2, 91: 1, 123: 1, 93: 255, 125: 255}.get(byte, 0) for byte in range(256))
"""As signed bytes: 2 for a quote, 1 for an opening bracket, -1 for a closing one."""
_OUTPUT_DEPTH = 4
_CASE = re.compile(rb'"case"\s*:\s*"([^"\\]{1,200})"')


def screen(raw: bytes, max_depth: int, max_output_bytes: int) -> None:
    if len(raw) < _SMALL_FILE or not json.detect_encoding(raw).startswith("utf-8"):
        return
    if not re.match(rb"(?:\xef\xbb\xbf)?\s*\{", raw):
        return
    import numpy as np

    depth, string_start, escaped = 0, None, False
    opened = dict.fromkeys(range(2, _OUTPUT_DEPTH + 1), 0)  # Where the latest container of each depth began.
    for offset in range(0, len(raw), _CHUNK):
        chunk = b"_" * escaped + raw[offset + escaped : offset + _CHUNK]
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        escaped = chunk.endswith(b"\\")
        marks = np.frombuffer(chunk.translate(_MARKS), np.int8)
        if not (at := np.flatnonzero(marks != 0)).size:
            continue
        marks, at = marks[at], at + offset
        is_quote = marks == 2
        in_string = np.logical_xor.accumulate(is_quote) ^ (string_start is not None)
        steps = np.where(is_quote | in_string, 0, marks)
        depths = depth + np.cumsum(steps, dtype=np.int32)
        if depths.max() > max_depth:
            raise InputError(
                "too_deep", f"The JSON is nested more than {max_depth} levels deep. Flatten its extra fields."
            )
        openings = {level: at[(steps == 1) & (depths == level)] for level in opened}
        quotes = np.concatenate([[] if string_start is None else [string_start], at[is_quote]]).astype(np.int64)
        starts, ends = quotes[: len(quotes) - len(quotes) % 2 : 2], quotes[1::2]
        for index in np.flatnonzero(ends - starts > max_output_bytes):
            start, end = int(starts[index]), int(ends[index])
            if depths[np.searchsorted(at, end)] == _OUTPUT_DEPTH:
                around = [int(found[found < end].max(initial=opened[level])) for level, found in openings.items()]
                _check_output(raw, start + 1, end, around, max_output_bytes)
        opened = {level: int(found.max(initial=opened[level])) for level, found in openings.items()}
        depth, string_start = int(depths[-1]), int(quotes[-1]) if len(quotes) % 2 else None


def _check_output(raw: bytes, start: int, end: int, around: list[int], limit: int) -> None:
    """`around` has the positions of the three containers that hold this string, outermost first."""
    records, record, outputs = around
    if not (_follows_key(raw, records, rb"records") and _follows_key(raw, outputs, rb"(?:user_)?outputs")):
        return
    # An escape stands for at least one byte, in two characters or six.
    text = raw[start : min(end, start + 6 * limit + 12)].replace(b"\\\\", b"_")
    if len(text) - text.count(b"\\") - 4 * text.count(b"\\u") > limit:
        case = _CASE.search(raw, record, outputs) or _CASE.search(raw, end, end + 2**16)
        where = f" in: {quoted(case[1].decode(errors='replace'))}" if case else ""
        raise InputError("too_large", f"An output is larger than the limit of {size(limit)}{where}. {HOW_TO_FIT}")


def _follows_key(raw: bytes, position: int, key: bytes) -> bool:
    return re.search(rb'[{,]\s*"%b"\s*:\s*\Z' % key, raw[max(0, position - 256) : position]) is not None
