"""ToolTalk through the command line and the site, with a scripted server for a model."""

import json

import pytest

from submissions.service import Service
from tests.leaderboard.clients import client_for
from tests.support.chat_server import completion, error
from tests.support.stores import settings_in
from tests.tooluse1.suites.tooltalk.helpers import call, gold_turns, script
from tooluse1 import suites
from tooluse1.core.suite import PlayOptions
from tooluse1.results.schema import FORMAT
from tooluse1.suites.tooltalk.similarity import DistilBert


@pytest.fixture
def cli(cli, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def run(*arguments):
        finished = cli(*arguments)
        return finished.status, finished.out

    return run


@pytest.fixture
def client(tmp_path, server):
    service = Service.open(settings_in(tmp_path, hub_endpoint=server.url))
    yield client_for(service)
    service.close()


def oracle(suite, native):
    """Knows only the prompts that the right answers lead to, so any other prompt fails the run."""
    answers = {}
    for name in suite.select(["easy"]):
        outputs = script(gold_turns(suite, name))
        for exchange in suite.transcript(suite.unit(name), outputs, options=PlayOptions(native_tools=native)).exchanges:
            answers[json.dumps(exchange.request.messages, sort_keys=True)] = exchange.output

    def answer(body, number):
        text = answers.get(json.dumps(body["messages"], sort_keys=True))
        if text is None or len(body.get("tools", ())) != 28 * native or body["max_tokens"] != 512:
            return error(401, "unexpected request")
        if not native or text == "Done.":
            return text
        made = json.loads(text)
        function = {"name": made["name"], "arguments": json.dumps(made["arguments"])}
        return completion("One moment.", "tool_calls", tool_calls=[{"type": "function", "function": function}])

    return answer, len(answers)


@pytest.mark.parametrize("native", [False, True])
def test_run_resume_and_grade(suite, cli, server, tmp_path, native):
    answer, requests = oracle(suite, native)
    run = ["run", "--suite", "tooltalk", "--subset", "easy", "--model", "m", "--backend", "openai"]
    run += ["--base-url", server.url, "--output", "r.json", "--concurrency", "1", *["--native-tools"] * native]
    server.answer = lambda body, number: answer(body, number) if number <= 40 else error(401, "expired")
    assert cli(*run)[0] != 0
    server.answer, before = answer, len(server.bodies)
    assert cli(*run, "--resume")[0] == 0
    assert len(server.bodies) - before <= requests - 39
    graded = json.loads(cli("grade", "r.json", "--json")[1])
    assert (graded["passed"], graded["total"], graded["complete"]) == (28, 28, False)
    assert json.loads((tmp_path / "r.json").read_bytes())["settings"]["native_tools"] is native


def results_file(suite, outputs=None, **settings):
    records = {name: script(gold_turns(suite, name)) for name in suite.cases} | (outputs or {})
    return json.dumps(
        {
            "format": FORMAT,
            "suite": {"name": "tooltalk", "digest": suite.digest},
            "model": {"id": "org/model"},
            "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": 512, **settings},
            "records": [{"case": name, "outputs": texts} for name, texts in records.items()],
        }
    )


def test_upload_board_and_audit(suite, client):
    name = "AddAlarm-easy"
    outputs = {name: [call("AddAlarm", time="<b>noon</b>"), *["Sorry."] * len(gold_turns(suite, name))]}
    added = client.post("/api/v1/submissions", content=results_file(suite, outputs)).json()
    assert added["score"] == 77 / 78
    assert client.post("/api/v1/submissions", content=results_file(suite, tool_docs=False)).status_code == 201
    assert [row["id"] for row in client.get("/api/v1/boards/tooltalk").json()["rows"] if row["rank"]] == [added["id"]]
    assert "gpt-4-0613 (published)" in client.get("/_site/view", params={"suite": "tooltalk"}).text
    page = client.get("/_site/view", params={"tab": "audit", "id": added["id"], "case": name}).text
    assert "≠ time" in page and "must have the format" in page and "Incorrect invocation" in page
    assert "<b>noon" not in page


def test_an_upload_gets_503_while_the_model_cannot_load(suite, client, monkeypatch, tmp_path):
    monkeypatch.setattr(suites.load("tooltalk")._scorer, "_similarity", DistilBert([str(tmp_path / "absent")]))
    turns = gold_turns(suite, "SendMessage-easy")
    turns[-1] = [call("SendMessage", receiver="x", message="Something else.")]
    response = client.post("/api/v1/submissions", content=results_file(suite, {"SendMessage-easy": script(turns)}))
    assert (response.status_code, response.json()["error"]) == (503, "similarity_unavailable")
    assert client.get("/api/v1/boards/tooltalk").json()["total"] == 0
