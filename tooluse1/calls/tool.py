"""A tool that a model may call, and finding one by the name that a model wrote."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Literal["string", "number"]
    description: str
    normaliser: str = "text"
    """One of: text, number, expression, city, language, currency, unit, timezone."""
    required: bool = True


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    aliases: tuple[str, ...] = ()
    """Other names that a lenient runtime would resolve to this tool."""


Toolbox = Mapping[str, Tool]


def _bare_name(name: str) -> str:
    return name.strip().rpartition(".")[2].casefold().replace("_", "").replace("-", "").replace(" ", "")


def resolve(name: str, tools: Toolbox) -> Tool | None:
    """The tool that a lenient runtime would run: case, word separators and a namespace are ignored, aliases count."""
    if name in tools:
        return tools[name]
    own_name = _own_names(tuple((key, tool.aliases) for key, tool in tools.items())).get(_bare_name(name))
    return None if own_name is None else tools[own_name]


@lru_cache(maxsize=16)
def _own_names(aliases: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, str]:
    by_alias = {_bare_name(alias): name for name, others in aliases for alias in others}
    return by_alias | {_bare_name(name): name for name, _ in aliases}
