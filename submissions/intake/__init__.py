"""The one way onto the board: uploads, pull requests, bundled results and the worker's files."""
