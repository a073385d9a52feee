"""The template language of `data/fresh/`, which data/fresh/README.md describes.

Nothing here depends on `random`, floats or hash order, so a seed means the same on every platform and Python version.
"""

import ast
import hashlib
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, TypeVar

from tooluse1.suites.tooluse1.fresh.wording import FUNCTIONS, digits

T = TypeVar("T")

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"<([^<>]+)>")
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?: by ({_NUMBER}))?")
_MAX_DRAWS = 2000
_OPERATORS: Mapping[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.NotIn: lambda part, whole: part not in whole,
}


class Dice:
    """SHA-256 in counter mode."""

    def __init__(self, key: str) -> None:
        self._key, self._thrown = key, 0

    def below(self, limit: int) -> int:
        self._thrown += 1
        return int.from_bytes(hashlib.sha256(f"{self._key}:{self._thrown}".encode()).digest(), "big") % limit

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]


class Scope:
    """The values drawn for one twin, and the texts that they fill."""

    def __init__(self, dice: Dice, pools: Mapping[str, Any]) -> None:
        self._dice, self._pools = dice, pools
        self._values: dict[str, Any] = {}

    def draw(self, sources: Mapping[str, Any], conditions: Sequence[str]) -> None:
        """Draw each name in turn until the conditions hold. Names with the same source get different values."""
        for _ in range(_MAX_DRAWS):
            taken: list[tuple[Any, int]] = []
            for name, source in sources.items():
                self._values[name] = self._one(source, taken)
            if all(self._evaluate(_parse(condition)) for condition in conditions):
                return
        raise ValueError(f"no draw meets the conditions {', '.join(conditions)}")

    def fill(self, template: Any) -> Any:
        """Settle every [one|other] and <expression> in a text, or in the texts of a list or mapping."""
        if isinstance(template, list):
            return [self.fill(item) for item in template]
        if isinstance(template, dict):
            return {key: self.fill(item) for key, item in template.items()}
        if "\n" in template:
            template = self._dice.pick(template.splitlines())
        while "[" in template and (choice := _CHOICE.search(template)):
            template = template[: choice.start()] + self._dice.pick(choice[1].split("|")) + template[choice.end() :]
        return _SLOT.sub(self._slot, template) if "<" in template else template

    def _slot(self, slot: re.Match[str]) -> str:
        value = self._evaluate(_parse(slot[1]))
        return value if isinstance(value, str) else digits(value)

    def _one(self, source: Any, taken: list[tuple[Any, int]]) -> Any:
        def place(size: int) -> int:
            used = sorted(index for other, index in taken if other == source)
            index = self._dice.below(size - len(used))
            for earlier in used:
                index += index >= earlier
            taken.append((source, index))
            return index

        if isinstance(source, str):
            if source.startswith("="):
                return self._evaluate(_parse(source[1:]))
            if span := _span(source):
                low, step, size = span
                return low + step * place(size)
            if "\n" not in source:
                source = self._pools[source]
        if isinstance(source, list):
            return _value(self.fill(source[place(len(source))]))
        rows = _table(source)
        return {column: _value(self.fill(cell)) for column, cell in rows[place(len(rows))].items()}

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=value):
                return value if isinstance(value, str) else _value(repr(value))
            case ast.Name(id=name):
                return self._values[name]
            case ast.Attribute(value=row, attr=column):
                return self._evaluate(row)[column]
            case ast.BinOp(left=left, op=op, right=right) | ast.Compare(left=left, ops=[op], comparators=[right]):
                return _OPERATORS[type(op)](self._evaluate(left), self._evaluate(right))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return FUNCTIONS[name](*map(self._evaluate, arguments))
        raise ValueError(f"a template cannot say {ast.unparse(node)}")


@lru_cache(maxsize=4096)
def _value(text: str) -> str | Fraction:
    return Fraction(text) if re.fullmatch(_NUMBER, text) else text


@cache
def _span(source: str) -> tuple[Fraction, Fraction, int] | None:
    """A range's first number, step and length."""
    if not (span := _RANGE.fullmatch(source)):
        return None
    low, high, step = map(Fraction, span.groups("1"))
    return low, step, (high - low) // step + 1


@cache
def _parse(expression: str) -> ast.expr:
    return ast.parse(expression.strip(), mode="eval").body


@cache
def _table(text: str) -> list[dict[str, str]]:
    columns, *rows = ([cell.strip() for cell in line.split(" | ")] for line in text.splitlines())
    return [dict(zip(columns, row, strict=True)) for row in rows]
