"""ToolTalk (Farn and Shin, 2023, arXiv:2311.10775): 78 conversations over 28 simulated tools.

It follows microsoft/ToolTalk's code where that and the paper differ. docs/tooltalk.md lists the departures.
"""
