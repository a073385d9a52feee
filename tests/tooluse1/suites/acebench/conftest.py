import json

import pytest

from tooluse1 import suites
from tooluse1.suites.acebench.data import load_language


@pytest.fixture(scope="session")
def reference(shared):
    def rows(name, lang):
        lines = (shared / "suites/acebench/reference" / f"{name}.jsonl").read_bytes().splitlines()
        return [row for row in map(json.loads, lines) if row["lang"] == lang]

    return rows


@pytest.fixture(scope="session", params=["en", "zh"])
def language(shared, request):
    return load_language(request.param)


@pytest.fixture(scope="session")
def suite(language):
    return suites.load(f"acebench-{language.code}")


@pytest.fixture(scope="session")
def english(shared):
    return suites.load("acebench-en")
