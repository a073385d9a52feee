"""Where the shipped data lives."""

from pathlib import Path


def data_dir() -> Path:
    """`data/` sits inside the package once installed, and beside it in a checkout or on a Space."""
    package = Path(__file__).resolve().parents[1]
    return package / "data" if (package / "data").is_dir() else package.parent / "data"
