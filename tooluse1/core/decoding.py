"""From a file's bytes to a JSON value, whatever editor, shell or compressor it went through."""

import codecs
import gzip
import io
import json
import math
import re
import zlib
from collections import Counter
from typing import Any

from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted, well_formed

_OTHER_CONTAINERS = {
    b"PK\x03\x04": "a zip archive",
    b"BZh": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"PAR1": "a Parquet table",
}
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_UNFINISHED_TOKEN = re.compile(r"\s*[\w.+\\-]{0,12}\s*")
# An empty list costs 3 bytes in a file and 60 in memory. Real files hold a few containers per record.
_MAX_CONTAINERS = 2_000_000


def size(count: int) -> str:
    for unit, name in ((2**20, "MB"), (2**10, "KB")):
        if count >= unit:
            return f"{count / unit:.4g} {name}"
    return f"{count} bytes"


def inflate(data: bytes, max_bytes: int, remedy: str = "Leave out bulky optional fields.") -> bytes:
    """Undo gzip, if any, without ever holding more than the limit."""
    # Twice, because a browser or a proxy may compress a .gz file again.
    for _ in range(2):
        if len(data) <= max_bytes and data.startswith(b"\x1f\x8b"):
            try:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
            except EOFError:
                raise InputError("cut_off", "The gzip file is cut off. Copy or compress it again.") from None
            except (OSError, zlib.error):
                raise InputError("invalid_gzip", "The gzip file is damaged. Copy or compress it again.") from None
    if len(data) > max_bytes:
        raise InputError(
            "too_large",
            f"The file is larger than the limit of {size(max_bytes)}, uncompressed. {remedy}",
        )
    return data


def decode(raw: bytes) -> str:
    for magic, kind in _OTHER_CONTAINERS.items():
        if raw.startswith(magic):
            raise InputError(
                "not_results",
                f"This is {kind}. Use the results file itself, as JSON or gzipped JSON. Another harness's "
                "result folder is converted with `tooluse1 import`.",
            )
    encoding = json.detect_encoding(raw)
    try:
        # Not final: a file that ends inside a character is reported as cut off, by the parser.
        text = codecs.getincrementaldecoder(encoding)().decode(raw, final=False)
    except UnicodeError as error:
        where = f" (at byte {error.start})" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(
            "invalid_encoding", f"The file is not UTF-8, UTF-16 or UTF-32 text{where}. Save it as UTF-8."
        ) from None
    return text.lstrip("\ufeff").rstrip("\x1a\x00 \t\r\n")


def parse(text: str, max_depth: int, max_bytes: int = 0) -> Any:
    """Parse one JSON value. NaN and infinities become null, and lone surrogates U+FFFD.

    Each 64 MB of `max_bytes` makes room for as many lists and objects as a file has by default.
    """
    if not text.strip():
        raise InputError("empty_file", "The file is empty. Use the file that `tooluse1 run` wrote.")
    if _containers(text) > max(_MAX_CONTAINERS, max_bytes // 2**26 * _MAX_CONTAINERS):
        raise InputError("too_large", "The file holds too many lists and objects. Leave out bulky optional fields.")
    try:
        value = json.loads(text, object_pairs_hook=unique_keys, parse_constant=lambda _: None, parse_float=_finite)
    except RecursionError:
        raise _too_deep(max_depth) from None
    except json.JSONDecodeError as error:
        raise _syntax_error(error) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("invalid_json", "The file holds a number with thousands of digits. Remove it.") from None
    _check_depth(value, max_depth)
    return _mended(value) if _ESCAPED_SURROGATE.search(text) else value


def _containers(text: str) -> int:
    """An upper bound on the lists and objects in `text`; exact when that matters."""
    count = text.count("[") + text.count("{")
    if count <= _MAX_CONTAINERS:
        return count
    bare = re.sub(r'"[^"]*"', "", text.replace("\\\\", "").replace('\\"', ""))
    return bare.count("[") + bare.count("{")


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(
            "duplicate_key", f"The key {quoted(key)} appears twice in one object, which is ambiguous. Keep one."
        )
    return found


def _finite(literal: str) -> float | None:
    value = float(literal)
    return value if math.isfinite(value) else None


def _too_deep(max_depth: int) -> InputError:
    return InputError("too_deep", f"The JSON is nested more than {max_depth} levels deep. Flatten its extra fields.")


def _check_depth(value: Any, max_depth: int) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(max_depth):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
        if not level:
            return
    raise _too_deep(max_depth)


def _mended(value: Any) -> Any:
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, list):
        return [_mended(item) for item in value]
    if isinstance(value, dict):
        return unique_keys([(well_formed(key), _mended(item)) for key, item in value.items()])
    return value


def _syntax_error(error: json.JSONDecodeError) -> InputError:
    start = error.doc.lstrip()[:60].lower()
    where = f"line {error.lineno}, column {error.colno}"
    if start.startswith("version https://git-lfs"):
        return InputError("not_results", "This is a Git LFS pointer, not the file itself. Run `git lfs pull` first.")
    if start.startswith("<"):
        return InputError("not_results", "This is a web page or XML, not JSON. Download the raw results file instead.")
    if not start.startswith(("{", "[")):
        return InputError("invalid_json", "The file is not JSON. Use the file that `tooluse1 run` wrote.")
    if error.msg == "Extra data":
        return InputError(
            "invalid_json",
            f"More follows the first JSON value, at {where}. A results file is one JSON object, not JSON Lines.",
        )
    if error.msg.startswith("Unterminated string") or _UNFINISHED_TOKEN.fullmatch(error.doc, error.pos):
        return InputError(
            "cut_off", f"The file is cut off: its JSON stops unfinished at line {error.lineno}. Copy it again, whole."
        )
    return InputError(
        "invalid_json", f"The file is not valid JSON at {where}: {error.msg.removesuffix(' at')}. Correct it there."
    )
