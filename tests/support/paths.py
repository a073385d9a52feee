"""Where the checkout and its stored-format fixtures lie."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STORE_FIXTURES = ROOT / "tests" / "submissions" / "fixtures"
