"""A mistake in a suite, and where it is."""

from collections.abc import Collection
from difflib import get_close_matches

from tooluse1.core.text import some

Steps = tuple[str | int, ...]
"""The way to a value, such as ("cases", 3, "expect")."""


class Mistake(Exception):
    """`text` continues a sentence that starts with the value's name, and says what to do."""

    def __init__(self, steps: Steps, text: str, code: str = "invalid_suite") -> None:
        super().__init__(text)
        self.steps, self.text, self.code = steps, text, code


def suggestion(word: str, known: Collection[str]) -> str:
    """A sentence with the known word that was probably meant, or else with the choices."""
    close = get_close_matches(word[:100], known, 1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {some(list(known), 12) or 'none'}."
