"""Find the tool calls in a model's raw output."""

from collections.abc import Iterable
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import extraction
from tooluse1.calls.formats.extraction import Extraction
from tooluse1.calls.tool import Toolbox, toolbox
from tooluse1.suites.tooluse1.tools import TOOLS

__all__ = ["Call", "Extraction", "extract"]


def extract(text: str, tools: Toolbox | Iterable[Any] = TOOLS, *, bare_arguments: bool = True) -> Extraction:
    """Parse calls in any of the `json`, `xml` and `plain` protocols. Broken syntax is never repaired.

    Args:
        text: The model's raw output.
        tools: The tools on offer, as a list or by name; ToolUse.1's by default. A call to another is still a call.
        bare_arguments: Whether an object that holds only one tool's arguments counts as a call to it.

    >>> extract("TOOL get_weather | city=Berlin").calls
    [Call(name='get_weather', arguments={'city': 'Berlin'})]
    """
    return extraction.extract(text, toolbox(tools), bare_arguments=bare_arguments)
