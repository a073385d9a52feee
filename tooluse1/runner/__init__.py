"""Running a suite against a model: driving the episodes, the checkpoint, and the file at the end."""
