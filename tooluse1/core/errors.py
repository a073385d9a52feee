"""The two ways an operation fails: the input is wrong, or something on our side is."""

from typing import Any


class ToolUseError(Exception):
    """A failure with a stable `code` and a `message` that names the cause and the next step."""

    partial: Any = None
    """From `evaluate`: the `Run` of the evaluations that did finish, if any."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InputError(ToolUseError, ValueError):
    """The caller has to change something: exit status 2, or HTTP 4xx."""


class UnavailableError(ToolUseError):
    """The same request may succeed later: exit status 1, or HTTP 503. Never scored against a model."""
