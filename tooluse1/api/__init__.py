"""The Python API, which the command line also calls. `tooluse1` offers its names."""
