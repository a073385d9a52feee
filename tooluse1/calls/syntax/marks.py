"""A call syntax as data: a shape and literal marks. It arrives in uploads, so it holds no pattern and no code."""

import re
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

MAX_WRAPPERS = 16
TAG = re.compile(r"<[^<>\s]+(?: \w+)?>|\[[A-Z_/]+\]")

Mark = Annotated[str, StringConstraints(max_length=128, strip_whitespace=True)]
"""Literal text. Whitespace in it stands for any amount of whitespace, or none."""

Shape = Literal["json", "name_json", "tagged", "gemma", "python"]

_NEEDED = {
    "json": (),
    "name_json": ("open",),
    "tagged": ("open", "close", "key_open", "key_close", "value_close"),
    "gemma": ("open", "quote"),
    "python": ("open",),
}


class Marks(BaseModel):
    """The fields of a `CallSyntax`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    shape: Shape
    open: Mark = ""
    """Before a call or a list of calls. Without it, calls are bare JSON."""
    close: Mark = ""
    start: Mark = ""
    """Before all of a turn's calls, where that is not `open`."""
    prefilled: bool = False
    """The prompt ends with `open`, so an output is a call unless it begins with `answer_open`."""
    answer_open: Mark = ""
    thought_open: Mark = ""
    thought_close: Mark = ""
    wrappers: list[Mark] = Field(default=[], max_length=MAX_WRAPPERS)
    """Other marks around calls and answers, which are not part of the prose."""

    name_key: Mark = ""
    """In `json`. Without it, the name is the object's one key."""
    arguments_key: Mark = ""
    name_close: Mark = ""
    header: bool = False
    """An id, an index or a channel may stand between the name and `name_close`."""
    key_open: Mark = ""
    key_close: Mark = ""
    typed_key_close: Mark = ""
    """Replaces `key_close` before a value that is not a string, in syntaxes that say so."""
    value_close: Mark = ""
    padded: bool = False
    """A tagged value stands on lines of its own."""
    cdata: bool = False
    quote: Mark = ""
    """Around a string in `gemma`."""
    escapes: bool = True
    """Whether strings in `python` escape their quotes and backslashes."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if missing := [name for name in _NEEDED[self.shape] if not getattr(self, name).split()]:
            raise ValueError(f"the shape {self.shape} needs {', '.join(missing)}")
        return self


def source(mark: str) -> str:
    """A regular expression for a mark. It is all literals, so it cannot backtrack."""
    return r"\s*+".join(map(re.escape, mark.split()))


@lru_cache(maxsize=256)
def pattern(mark: str) -> re.Pattern[str]:
    return re.compile(source(mark))
