import json

import pytest

from tests.tooluse1.suites.tooltalk.helpers import no_model
from tooluse1.suites.tooltalk.suite import ToolTalk


@pytest.fixture(scope="session")
def suite(shared, offline_packs):
    return ToolTalk(similarity=no_model)


@pytest.fixture(scope="session")
def reference(shared):
    lines = (shared / "suites/tooltalk/reference/conversations.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 727
    return [json.loads(line) for line in lines]
