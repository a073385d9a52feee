"""Compare a call's arguments with the expected ones, by meaning."""

from collections.abc import Mapping
from typing import Any

from tooluse1.calls.tool import Tool, Toolbox, resolve
from tooluse1.calls.values import arguments
from tooluse1.calls.values.arguments import NORMALISERS, Comparison, Normaliser
from tooluse1.core.errors import InputError
from tooluse1.suites.tooluse1.tools import TOOLS

__all__ = ["NORMALISERS", "Comparison", "Normaliser", "arguments_match", "compare_arguments"]


def arguments_match(
    tool: str | Tool,
    expected: Mapping[str, Any],
    actual: Mapping[str, Any] | None,
    *,
    tools: Toolbox = TOOLS,
    normalisers: Mapping[str, Normaliser] = NORMALISERS,
) -> bool:
    """Whether every expected argument is present and equal. Extra ones are tolerated.

    >>> arguments_match("get_weather", {"city": "Saint Petersburg"}, {"city": "СПб", "unit": "celsius"})
    True
    """
    return compare_arguments(tool, expected, actual, tools=tools, normalisers=normalisers).ok


def compare_arguments(
    tool: str | Tool,
    expected: Mapping[str, Any],
    actual: Mapping[str, Any] | None,
    *,
    tools: Toolbox = TOOLS,
    normalisers: Mapping[str, Normaliser] = NORMALISERS,
) -> Comparison:
    """`arguments_match`, parameter by parameter."""
    schema = resolve(tool, tools) if isinstance(tool, str) else tool
    if schema is None:
        raise InputError("unknown_tool", f"There is no tool {tool!r}. Choose from: {', '.join(tools)}.")
    return arguments.compare_arguments(schema, expected, actual, normalisers=normalisers)
