import pytest


@pytest.fixture(autouse=True)
def _no_real_account(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "TOOLUSE1_USER_API_KEY"):
        monkeypatch.delenv(name, raising=False)
