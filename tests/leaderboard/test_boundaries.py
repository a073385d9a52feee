"""The rules between the packages that import-linter cannot see, because they are not imports."""

import re

import pytest

from tests.support.paths import ROOT
from tooluse1 import suites

SUITE = "|".join({name.partition("-")[0] for name in suites.BUILT_IN})


@pytest.mark.parametrize(
    ("packages", "pattern"),
    [
        pytest.param(["leaderboard"], r"\w\.table\b", id="the store's table"),
        pytest.param(["leaderboard", "submissions"], r"suites\.load\b", id="a suite by its path"),
        pytest.param(
            ["leaderboard", "submissions"],
            rf"""(?:[=!]= |\bin [(\[{{]|with\(\(?)(?:["'](?:{SUITE}|transformers)[\w-]*["'])""",
            id="a test for a suite's or a backend's name",
        ),
    ],
)
def test_no_source_or_template_has(packages, pattern):
    paths = [path for package in packages for kind in ("py", "html") for path in (ROOT / package).rglob(f"*.{kind}")]
    assert paths
    assert [path for path in paths if re.search(pattern, path.read_text(encoding="utf-8"))] == []
