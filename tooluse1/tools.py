"""ToolUse.1's nine tools, and the types that describe a tool."""

from tooluse1.calls import tool
from tooluse1.calls.tool import Parameter, Tool, Toolbox
from tooluse1.suites.tooluse1.tools import TOOLS

__all__ = ["TOOLS", "Parameter", "Tool", "Toolbox", "resolve"]


def resolve(name: str, tools: Toolbox = TOOLS) -> Tool | None:
    """Find a tool by name or alias, ignoring case, word separators and a namespace.

    >>> resolve("functions.GetWeather").name
    'get_weather'
    """
    return tool.resolve(name, tools)
