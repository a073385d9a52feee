"""The ToolUse.1 harness: suites, graders, backends and the results file."""

__version__ = "1.0.0"
