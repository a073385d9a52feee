"""ToolUse.1: one-turn cases that test whether a model calls the right tool, and only when it should."""
