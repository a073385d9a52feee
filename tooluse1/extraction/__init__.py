"""The extractors behind `tooluse1.parse`, one syntax to a module.

Outputs are untrusted, so every pattern here is possessive or bounded wherever backtracking could be quadratic.
"""

from dataclasses import dataclass
from typing import Any

TOOL_NAME = r"\w[\w.\-]*+"
PARAMETER_NAME = r"[^\W\d][\w\-]*+"


@dataclass(slots=True)
class Call:
    name: str
    arguments: dict[str, Any]


Span = tuple[int, int]
Found = tuple[Call, Span]
