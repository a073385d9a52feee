"""Intake of results files: uploads, pull requests, bundled results and the worker's output."""
