"""ToolUse.1: one-turn cases that test whether a model calls the right tool, and only when it should."""

from tooluse1.suites.tooluse1.suite import ToolUse1

__all__ = ["ToolUse1"]
