"""The released import path of the error classes, which lives in `tooluse1.core.errors`."""

from tooluse1.core.errors import InputError, ToolUseError, UnavailableError

__all__ = ["InputError", "ToolUseError", "UnavailableError"]
