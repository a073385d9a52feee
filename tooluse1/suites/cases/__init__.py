"""A user's own suite, from a YAML or JSON file or from plain dicts. docs/own-tools.md describes the file."""
