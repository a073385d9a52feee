"""Trust in rows: replays, fresh cases, re-grading, the audit, and the standings that follow from them."""
