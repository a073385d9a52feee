"""Rules for an answer without a call, in English and Russian: listed phrases, false claims and questions back.

They belong to the grader, so a change to any of them raises `ToolUse1.grader_version`.
"""
