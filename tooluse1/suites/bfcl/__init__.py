"""The Berkeley Function Calling Leaderboard, version 4, without its memory and web search categories."""
