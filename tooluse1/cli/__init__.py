"""The command line. Commands import what they need when they run, so that start-up stays quick."""

from tooluse1.cli.app import main

__all__ = ["main"]
