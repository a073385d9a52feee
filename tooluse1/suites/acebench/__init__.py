"""ACEBench (Chen et al., 2025, arXiv:2501.12851; MIT licence), verdict for verdict with the official scorer.

The data, prompts and world texts are upstream's, and are fetched; the code is ours. docs/acebench.md lists the
departures, the first of which is that model text is never evaluated as code.
"""
