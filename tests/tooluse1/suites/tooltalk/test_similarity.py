"""The subprocess's life, with a stand-in for the encoder."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hub.models import StandInHub
from tests.tooluse1.suites.tooltalk.helpers import call, gold_turns, script
from tooluse1.core.errors import UnavailableError
from tooluse1.suites.tooltalk import similarity
from tooluse1.suites.tooltalk.suite import ToolTalk

STAND_IN = """
import json, os, sys, time
with open(sys.argv[1], "a") as starts:
    print(json.dumps(dict(os.environ)), file=starts)
print('{"ready": true}', flush=True)
for line in sys.stdin:
    text, _ = json.loads(line)
    if text == "crash":
        break
    if text == "hang":
        time.sleep(60)
    print(json.dumps({"cosine": len(text) / 100}), flush=True)
"""


@pytest.fixture
def starts(tmp_path):
    (tmp_path / "starts").touch()
    return lambda: (tmp_path / "starts").read_text(encoding="utf-8").splitlines()


@pytest.fixture
def model(tmp_path):
    model = similarity.DistilBert([sys.executable, "-c", STAND_IN, str(tmp_path / "starts")])
    yield model
    model.close()


def test_it_starts_once_on_first_need_and_threads_get_their_own_answers(model, starts):
    assert model("same", "same") == 1
    assert starts() == []
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: model("я\n" * n, "gold"), range(40))) == [2 * n / 100 for n in range(40)]
    model.close()
    assert model("я\n", "gold") == 0.02
    assert len(starts()) == 1


def test_it_holds_no_credential(model, starts, monkeypatch):
    for name in ("HF_TOKEN", "OPENAI_API_KEY", "OAUTH_CLIENT_SECRET", "ANY_NAME"):
        monkeypatch.setenv(name, "do-not-pass")
    monkeypatch.setenv("HF_HUB_CACHE", "the-cache")
    model("a", "b")
    assert "do-not-pass" not in starts()[0]
    assert "the-cache" in starts()[0]


@pytest.mark.parametrize("text", ["crash", "hang"])
def test_a_fault_is_ours_and_passes(model, monkeypatch, text):
    monkeypatch.setattr(similarity, "RETRY_AFTER_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="no score was given"):
        patch.setattr(similarity, "ANSWER_SECONDS", 0.2)
        model(text, "gold")
    assert model("abc", "gold") == 0.03


def test_a_failure_is_not_retried_at_once(model, starts):
    for text in ("crash", "abc"):
        with pytest.raises(UnavailableError, match="its process ended"):
            model(text, "gold")
    assert len(starts()) == 1


def test_without_the_model_grading_fails_only_where_texts_differ(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    suite, name = ToolTalk(), "SendMessage-easy"
    turns = gold_turns(suite, name)
    assert suite.grade(name, script(turns)).passed
    turns[-1] = [call("SendMessage", receiver="x", message="Something else.")]
    with pytest.raises(UnavailableError, match="not in the cache") as error:
        suite.grade(name, script(turns))
    assert str(tmp_path) not in error.value.message


def test_a_failed_prefetch_does_not_stop_a_job(suite, tmp_path, caplog):
    with StandInHub() as hub:
        suite.prefetch(tmp_path, hub.url)
    assert "could not be downloaded" in caplog.text
