"""What is known of a row: replays, fresh cases, re-grading, the audit, and which row stands for an entry."""
