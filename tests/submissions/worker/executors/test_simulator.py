import json
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest

from submissions.settings import ServiceSettings
from submissions.worker.executor import JobFailed
from submissions.worker.executors.local import LocalExecutor
from submissions.worker.executors.simulator import proxy_for
from tests.submissions.worker.executors.test_local import cached_request
from tests.support.chat_server import StandIn, error, in_turn
from tests.support.hub.models import fake_model_files
from tooluse1 import suites
from tooluse1.core.errors import InputError

KEY = "made-up/simulator-key"


@pytest.fixture
def simulator():
    with closing(StandIn()) as server:
        yield server


@pytest.fixture
def configured(open_service, simulator, shared, monkeypatch):
    monkeypatch.setenv("TOOLUSE1_USER_API_KEY", KEY)
    monkeypatch.setenv("TOOLUSE1_USER_BASE_URL", simulator.url)
    return open_service(user_model="the-user", user_base_url=simulator.url, user_api_key=KEY)


def test_a_job_plays_with_the_simulator_survives_its_failure_and_never_holds_its_key(
    configured, simulator, hub, tmp_path, caplog
):
    simulator.answer = in_turn("First words.", error(401, f"{KEY} of account-77 is revoked"), "More words.")
    (folder := tmp_path / "job").mkdir()
    executor = LocalExecutor(configured.settings, "tests.submissions.worker.executors.served_harness")
    with closing(StandIn()) as model:
        request = cached_request(configured, hub, f"org/at-{urlsplit(model.url).port}").replace(suite="acebench-en")
        with pytest.raises(JobFailed) as caught:
            executor.run(request, folder, lambda _: None)
        results = json.loads(executor.run(request, folder, lambda _: None))

    assert (caught.value.failure.code, caught.value.passing) == ("simulator_failed", True)
    assert "account-77" in caplog.text
    assert "account-77" not in caught.value.failure.model_dump_json()
    assert results["settings"]["user_model"] == "the-user"
    assert results["records"][0]["user_outputs"][:2] == ["First words.", "More words."]
    assert {headers["Authorization"] for headers in simulator.headers} == {f"Bearer {KEY}"}
    written = caplog.text + "".join(path.read_text("utf-8") for path in folder.iterdir() if path.is_file())
    assert KEY not in written
    assert simulator.url not in written


def test_the_relay_serves_its_job_alone_and_hides_an_echoed_key(configured, simulator):
    simulator.answer = in_turn(error(429, f"Slow down, {KEY}", {"Retry-After": "7"}))
    with proxy_for(configured.settings, suites.load("acebench-en")) as relay, httpx.Client(trust_env=False) as client:
        url = f"{relay.flags[-1]}/chat/completions"
        assert (client.post(url, json={}).status_code, simulator.bodies) == (401, [])
        assert relay.failure_for("model_not_found", "The weights are gone.") is None
        client.headers["Authorization"] = f"Bearer {relay.environment['TOOLUSE1_USER_API_KEY']}"
        answer = client.post(url, json={"model": "a-dearer-one"})
        assert relay.failure_for("out_of_memory", "The model's own.") is None
    assert (answer.status_code, answer.headers["retry-after"]) == (429, "7")
    assert answer.json()["error"]["message"] == "Slow down, [hidden]"
    assert simulator.bodies == [{"model": "the-user"}]


def test_a_simulator_makes_a_new_request_only_where_it_plays(service, configured, hub):
    hub.add("org/model", fake_model_files())
    for suite, plays in (("acebench-en", True), ("tooluse1", False)):
        service.request("org/model", suite=suite)
        assert configured.request("org/model", suite=suite).created == plays
        with proxy_for(configured.settings, suites.load(suite)) as relay:
            assert (relay is not None) == plays


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"MODEL": "m"}, "BASE_URL"),
        ({"BASE_URL": "http://localhost/secret"}, "MODEL"),
        ({"MODEL": "m", "BASE_URL": "localhost/secret"}, "BASE_URL"),
        ({"MODEL": "m", "BASE_URL": "http://localhost/v1", "API_KEY": "secret\nkey"}, "API_KEY"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(given, named):
    with pytest.raises(InputError, match=f"TOOLUSE1_USER_{named}") as caught:
        ServiceSettings.from_env({f"TOOLUSE1_USER_{name}": value for name, value in given.items()})
    assert "secret" not in caught.value.message


def test_printing_the_settings_shows_no_secret():
    given = {"MODEL": "m", "BASE_URL": "http://localhost/secret", "API_KEY": "secret"}
    settings = ServiceSettings.from_env({f"TOOLUSE1_USER_{name}": value for name, value in given.items()})
    assert settings.user_api_key.get_secret_value() == "secret"
    assert "secret" not in repr(settings)
