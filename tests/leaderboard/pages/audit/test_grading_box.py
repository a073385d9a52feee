import html
import json
import re

import pytest

from tests.support.evidence import CALL_CASE, HOSTILE, encoded, failing, view, words
from tests.tooluse1.suites.acebench import scripted
from tests.tooluse1.suites.acebench.conftest import reference  # noqa: F401
from tests.tooluse1.suites.tooltalk.helpers import call, gold_turns, script

RIGHT = call("calculator", expression="348 + 579")


def post(client, case=CALL_CASE, suite="tooluse1", **fields):
    body = json.dumps({name.replace("_", "-"): value for name, value in fields.items()})
    response = client.post("/_site/view", params={"tab": "grade", "suite": suite, "case": case}, content=body)
    assert response.status_code == 200, response.text
    return response.text


def boxes(page):
    found = re.findall(r'<textarea id="((?:model|user)-\d+)"[^>]*>\n(.*?)</textarea>', page, re.DOTALL)
    return {name: html.unescape(text) for name, text in found}


@pytest.mark.parametrize(
    ("fields", "ruling"),
    [
        ({"model_1": RIGHT}, "Passed: Correct called"),
        ({"model_1": RIGHT, "in": "xml"}, "in json syntax rather than xml"),
        ({"model_1": call("calculator", expression="1")}, '≠ expression: "1", expected'),
        ({"model_1": ""}, "gave an empty answer"),
        ({"model_1": "word " * 50_000 + RIGHT}, "Passed: Correct"),
        ({"record": json.dumps({"case": CALL_CASE, "outputs": [RIGHT]}) + ","}, "Passed: Correct"),
        ({"record": "[null]"}, "Prompt too long"),
    ],
    ids=range(7),
)
def test_a_reader_is_told_how_an_output_is_graded(client, service, fields, ruling):
    assert ruling in words(post(client, **fields))
    assert not service.table.latest().rows


def test_hostile_text_comes_back_as_it_was_typed(client):
    page = post(client, model_1=f"\n{HOSTILE}\x1b\ud800")
    assert boxes(page) == {"model-1": f"\n{HOSTILE}\x1b\ufffd"}
    assert "<img" not in page and "Failed: No call" in page


def test_an_output_over_the_limit_is_refused_and_kept(client):
    page = post(client, model_1="я" * 140_000)
    assert "An output is over 256" in page and 'id="verdict"' not in page
    assert len(boxes(page)["model-1"]) == 140_000


@pytest.mark.parametrize(
    "record",
    ["{", "7", "[]", '["a", 1]', '{"outputs": "a"}', '{"case": "x", "outputs": ["a"]}', "[" * 999],
    ids=range(7),
)
def test_a_bad_record_is_explained_and_kept(client, record):
    page = post(client, model_1="typed", record=record)
    assert re.search('role="alert">The record', page) and record in html.unescape(page)
    assert boxes(page) == {"model-1": "typed"}


def test_surplus_outputs_are_pointed_out(client):
    page = post(client, record=json.dumps([RIGHT, "More."]))
    assert "would be refused" in page and boxes(page)["model-2"] == "More."


def test_a_short_output_has_a_lasting_link(client):
    address = html.unescape(re.search('id="lasting" href="([^"]*)"', post(client, model_1=RIGHT))[1])
    assert "Passed: Correct" in client.get("/_site/view" + address).text
    assert 'id="lasting"' not in post(client, model_1="long " * 1000)


def test_it_starts_from_a_submission_s_output(client, service):
    row = service.submit(encoded(failing(lambda _, protocol: protocol == "plain", "Its words."))).row
    page = view(client, tab="grade", id=row.id, case=CALL_CASE, **{"in": "plain"})
    assert boxes(page) == {"model-1": "Its words."} and "Failed: No call" in page
    assert "Passed" in view(client, tab="grade", id=row.id)


def test_a_conversation_is_played_a_turn_at_a_time(client, tooltalk):
    case, fields = "SendMessage-easy", {}
    for number, output in enumerate(script(gold_turns(tooltalk, case)), 1):
        page = post(client, case, "tooltalk", **fields)
        assert list(boxes(page))[-1] == f"model-{number}" and 'id="verdict"' not in page
        fields[f"model_{number}"] = output
    assert "How about something simple" in page and "message_id" in page
    assert "Passed: Success" in post(client, case, "tooltalk", **fields)
    assert "Failed: Faulty planning" in post(client, case, "tooltalk", model_1="Hello.", finish="1")


def test_a_rollout_takes_the_user_s_turns_too(client, reference):  # noqa: F811
    record = scripted.records(reference, "en")["agent_multi_turn_0"]
    assert list(boxes(post(client, record["case"], "acebench-en"))) == ["user-1"]
    begun = post(client, record["case"], "acebench-en", user_1="Hello there.", model_1="[turn_on_wifi()]")
    assert re.search("It ends with .{0,80}Hello there.*Added to the prompt .*Wi-Fi has been turned on", words(begun))
    page = post(client, record["case"], "acebench-en", record=json.dumps(record))
    assert "Passed: Correct" in page and "argument by argument" in page.lower()
    assert len(boxes(page)) == len(record["outputs"]) + len(record["user_outputs"])
    assert "Passed: Correct" in post(client, record["case"], "acebench-en", **boxes(page))
