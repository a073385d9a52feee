"""What a GGUF file's header says of its weights."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from gguf import GGUFValueType, LlamaFileType

from tooluse1.core.errors import InputError

_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_FLOATS = {"F32": "float32", "F16": "float16", "BF16": "bfloat16"}
_MAX_STRING = 2**26


@dataclass(frozen=True, slots=True)
class Header:
    file_type: str
    """As llama.cpp names it, such as "Q4_K_M" or "F16"."""
    context: int | None
    has_chat_template: bool

    def settings(self) -> dict[str, str]:
        return {"dtype": _FLOATS[self.file_type]} if self.file_type in _FLOATS else {"quantization": self.file_type}


def read_header(path: Path) -> Header:
    # `gguf.GGUFReader` builds arrays for every token of the vocabulary, which takes longer than loading the model.
    try:
        with path.open("rb") as file:
            magic, version, _, count = struct.unpack("<4sIQQ", file.read(24))
            if magic != b"GGUF" or version not in (2, 3):
                raise ValueError
            fields = {_value(file, GGUFValueType.STRING): _value(file, _unpack(file, "I")) for _ in range(count)}
    except OSError as error:
        raise InputError(
            "model_not_found", f"Cannot read {path}: {error.strerror}. Give a GGUF file on this machine."
        ) from None
    except (ValueError, KeyError, struct.error, RecursionError):
        raise InputError(
            "unsupported_model", f"{path} is not a GGUF file, or is cut off. Download or convert it again."
        ) from None
    number, context = (
        fields.get("general.file_type"),
        fields.get(f"{fields.get('general.architecture')}.context_length"),
    )
    name = next((kind.name.partition("_")[2] for kind in LlamaFileType if kind == number), None)
    return Header(
        name or ("unknown" if number is None else f"gguf-type-{number}"),
        context if isinstance(context, int) and context > 0 else None,
        bool(fields.get("tokenizer.chat_template")),
    )


def _value(file: BinaryIO, kind: int) -> Any:
    """An array is skipped."""
    if kind == GGUFValueType.STRING:
        if (length := _unpack(file, "Q")) > _MAX_STRING:
            raise ValueError
        return file.read(length).decode(errors="replace")
    if kind != GGUFValueType.ARRAY:
        return _unpack(file, _SCALARS[kind])
    item, count = _unpack(file, "I"), _unpack(file, "Q")
    for _ in range(count):
        _value(file, item)
    return None


def _unpack(file: BinaryIO, code: str) -> Any:
    return struct.unpack(f"<{code}", file.read(struct.calcsize(f"<{code}")))[0]
