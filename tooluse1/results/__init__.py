"""The results file: its schema, reading it as people bring it, and grading it."""
