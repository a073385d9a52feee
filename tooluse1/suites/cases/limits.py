"""How large a suite may be."""

import math
from collections.abc import Mapping
from typing import Any

from tooluse1.core.decoding import size
from tooluse1.core.text import quoted
from tooluse1.suites.cases.mistakes import Mistake, Steps

MAX_CASES = 100_000
MAX_TOOLS = 1_000
MAX_BYTES = 64 * 2**20
MAX_DEPTH = 56
"""A results file holds the suite a few levels down, and is read to 64."""
MAX_VALUES = 10_000_000


def check_plain(value: Any) -> None:
    """Raise `Mistake` unless this is JSON data within the limits, with whatever it shares counted at each use."""
    measured: dict[int, tuple[int, int, int]] = {}

    def measure(item: Any, steps: Steps) -> tuple[int, int, int]:
        """The characters, values and levels of a list or a mapping."""
        if len(steps) > MAX_DEPTH:
            raise Mistake(steps[:4], f"is nested more than {MAX_DEPTH} levels deep, or holds itself. Flatten it.")
        characters, values, levels = 2, len(item), 0
        is_mapping = isinstance(item, Mapping)
        for key, child in item.items() if is_mapping else enumerate(item):
            if is_mapping:
                if not isinstance(key, str):
                    raise Mistake(steps, f"has the key {quoted(key)}. Make it a string.")
                characters += len(key)
            if isinstance(child, str):
                characters += len(child)
            elif child is None or isinstance(child, int | float):
                if isinstance(child, float) and not math.isfinite(child):
                    raise Mistake((*steps, key), "is not a finite number. Quote it if it is text.")
            elif isinstance(child, dict | list | tuple):
                if id(child) not in measured:
                    measured[id(child)] = measure(child, (*steps, key))
                inner = measured[id(child)]
                characters, values, levels = characters + inner[0], values + inner[1], max(levels, inner[2])
            else:
                raise Mistake((*steps, key), f"is a {type(child).__name__}, which JSON cannot hold. Make it a string.")
        if characters > MAX_BYTES or values > MAX_VALUES:
            limit = f"{size(MAX_BYTES)} or {MAX_VALUES:,} values"
            raise Mistake(steps, f"expands to more than {limit}. Use fewer aliases, or split the suite.", "too_large")
        if levels >= MAX_DEPTH:
            raise Mistake(steps, f"is nested more than {MAX_DEPTH} levels deep. Flatten it.")
        return characters, values, levels + 1

    measure(value, ())
