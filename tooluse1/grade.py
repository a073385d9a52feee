"""Compare a call's arguments with the expected ones, by meaning."""

from collections.abc import Iterable, Mapping
from typing import Any

from tooluse1.calls.tool import Tool, Toolbox, resolve, toolbox
from tooluse1.calls.values import arguments
from tooluse1.calls.values.arguments import NORMALISERS, Comparison, Normaliser
from tooluse1.core.errors import InputError
from tooluse1.suites.tooluse1.tools import TOOLS

__all__ = ["NORMALISERS", "Comparison", "Normaliser", "arguments_match", "compare_arguments"]


def arguments_match(
    tool: str | Tool | Mapping[str, Any],
    expected: Mapping[str, Any],
    actual: Mapping[str, Any] | None,
    *,
    tools: Toolbox | Iterable[Any] = TOOLS,
    normalisers: Mapping[str, Normaliser] = NORMALISERS,
) -> bool:
    """Whether every expected argument is present and equal. Extra ones are tolerated.

    Args:
        tool: The name of one of `tools`, a `Tool`, or a tool as OpenAI, Anthropic or MCP lists it.
        expected: The right arguments.
        actual: The model's.
        tools: Where a name is looked up: a list or a mapping of tools. ToolUse.1's by default.
        normalisers: Functions from a value to its meaning, by the name that a `Parameter` gives.

    >>> arguments_match("get_weather", {"city": "Saint Petersburg"}, {"city": "СПб", "unit": "celsius"})
    True
    >>> tag = {"name": "tag", "parameters": {"properties": {"ids": {"type": "array"}}}}
    >>> arguments_match(tag, {"ids": [1, 2]}, {"ids": [1, 2]}), arguments_match(tag, {"ids": [1]}, {"ids": [True]})
    (True, False)
    """
    return compare_arguments(tool, expected, actual, tools=tools, normalisers=normalisers).ok


def compare_arguments(
    tool: str | Tool | Mapping[str, Any],
    expected: Mapping[str, Any],
    actual: Mapping[str, Any] | None,
    *,
    tools: Toolbox | Iterable[Any] = TOOLS,
    normalisers: Mapping[str, Normaliser] = NORMALISERS,
) -> Comparison:
    """`arguments_match`, parameter by parameter."""
    known = toolbox(tools)
    schema = resolve(tool, known) if isinstance(tool, str) else Tool.of(tool)
    if schema is None:
        raise InputError("unknown_tool", f"There is no tool {tool!r}. Choose from: {', '.join(known)}.")
    return arguments.compare_arguments(schema, expected, actual, normalisers=normalisers)
