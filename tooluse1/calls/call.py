"""A tool call."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Call:
    name: str
    arguments: dict[str, Any]
