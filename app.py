"""Serves the leaderboard. This is the Space's entry point."""

from leaderboard.web.server import main

if __name__ == "__main__":
    raise SystemExit(main())
