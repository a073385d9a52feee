"""A page agrees with the view that led to it, and explains what it leaves out."""

import csv
import html
import io
import json
import re
from urllib.parse import parse_qsl

import pytest

from leaderboard.board.search import MAX_SEARCH
from submissions.service import Service
from tests.leaderboard.clients import assert_error, client_for
from tests.leaderboard.entries import add, change, field, shown
from tests.support.evidence import CALL_CASE, encoded, failing, view, words
from tests.support.results import corpus_rows, render_call, results_bytes
from tests.support.stores import settings_in
from tests.tooluse1.suites.tooltalk.helpers import gold_turns, script

RUSSIAN_JSON = {"tag.lang": "ru", "protocol": "json"}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    service = Service.open(settings_in(tmp_path_factory.mktemp("truthful")))
    rows = field(service) | {"sampled": add(service, "org/sampled", settings={"do_sample": True})}
    yield service, client_for(service), rows
    service.close()


def follow(client, page, element):
    tag = re.search(f'<a [^>]*id="{element}"[^>]*>', page)[0]
    return view(client, **dict(parse_qsl(html.unescape(re.search(r'href="\?([^"]*)"', tag)[1]))))


def test_a_search_has_a_stated_limit(filled):
    client = filled[1]
    long = "a" * (MAX_SEARCH + 1)
    for route in ("boards/tooluse1", "overview"):
        assert_error(client.get(f"/api/v1/{route}", params={"q": long}), 400, "invalid_parameter")
        assert client.get(f"/api/v1/{route}", params={"q": long[1:]}).json()["total"] == 0
    for tab in ("browse", "overview", "audit", "compare", "cases"):
        assert f"may have {MAX_SEARCH}" in view(client, 404, tab=tab, q=long)


def test_a_space_shows_all_rows_until_one_is_checked_and_ranks_agree(service):
    client = client_for(service, on_space=True)
    add(service, "org/typed")
    weak = add(service, "org/weak", lambda case, _: case["lang"] == "ru")
    assert shown(view(client)) == ["org/typed", "org/weak"] and "org/typed" in view(client, tab="overview")
    assert "over 2 submissions" in words(view(client, tab="cases"))
    change(service, weak, trust="evaluated")
    assert shown(view(client)) == ["org/weak"]
    page = words(view(client, tab="audit", id=weak.id))
    assert "Number 1 in" in page and "among checked rows (number 2 with the unchecked ones)" in page


def test_ceilings_are_named_as_such_and_the_rank_range_has_its_own_column(filled):
    page = view(filled[1])
    assert page.count('<span class="tag">ceiling</span>') == 2 and ">baseline<" not in page
    headings = re.findall(r"<th scope=\"col\".*?</th>", page, re.S)
    cells = re.findall(r"<t[dh].*?</t[dh]>", page.partition("<tbody>")[2].partition("</tr>")[0], re.S)
    [under] = [cell for heading, cell in zip(headings, cells, strict=True) if "Rank range" in heading]
    assert re.fullmatch(r"\d(–\d)?", words(under))


def test_the_chosen_cases_reach_the_row_the_comparison_and_the_csv(filled):
    _, client, rows = filled
    pair = {"a": rows["english"].id, "b": rows["careful"].id}
    listed = {row["id"]: row for row in client.get("/api/v1/boards/tooluse1", params=RUSSIAN_JSON).json()["rows"]}
    a, b = (listed[id] for id in pair.values())
    assert a["score"] < b["score"] and rows["english"].score > rows["careful"].score
    board = view(client, **RUSSIAN_JSON, **pair)

    page = follow(client, board, f"row-{b['id']}")
    assert f"Score {100 * b['score']:.1f}" in words(page) and f"Number {b['rank']} in" in words(page)
    assert "These figures are for json, Russian" in words(page) and "data-target" not in page

    page = words(follow(client, board, "compare"))
    assert f"B minus A is +{100 * (b['score'] - a['score']):.1f}" in page
    assert f"Invocation {100 * a['metrics']['invocation']:.1f} {100 * b['metrics']['invocation']:.1f}" in page

    table = client.get("/api/v1/boards/tooluse1", params=RUSSIAN_JSON | {"format": "csv", "size": "3B"})
    assert {line["filters"] for line in csv.DictReader(io.StringIO(table.text))} == {
        "size=3B&protocol=json&tag.lang=ru"
    }
    assert "tooluse1-json-ru.csv" in table.headers["content-disposition"]


def test_compared_metrics_cover_only_what_both_ran(client, service):
    whole = add(service, "org/whole", lambda _, protocol: protocol != "json")
    part = service.submit(results_bytes("org/part", protocols=["json"])).row
    assert "Invocation 100.0 100.0 0.0" in words(view(client, tab="compare", a=whole.id, b=part.id))


@pytest.mark.parametrize("query", [{"spurious": "5"}, {"q": "eager"}, {"spurious": "5", "protocol": "json"}])
def test_a_division_counts_the_rows_that_it_shows(filled, query):
    page = view(filled[1], **query)
    assert f"Standard {len(shown(page))} " in words(page) and f"Prompted {len(shown(page))} " in words(page)


@pytest.mark.parametrize("query", [{"q": "large", "size": "1B"}, {"q": "sampled"}, {"q": "eager", "mode": "native"}])
def test_a_search_leads_to_a_model_that_the_view_hides(filled, query):
    client = filled[1]
    page = view(client, **query)
    assert "request that model" not in page
    target = re.search(r'id="elsewhere">.*?href="\?([^"]*)"', page, re.S)[1]
    assert shown(view(client, **dict(parse_qsl(html.unescape(target))))) == [f"org/{query['q']}"]
    assert "request that model" in view(client, q="absent")


@pytest.mark.parametrize("sort", ["cut", "call_f1", "fresh", "protocol.xml", "nonsense"])
def test_the_best_comes_first_when_the_sorted_column_is_gone(filled, sort):
    client = filled[1]
    assert shown(view(client, sort=sort, order="asc", **RUSSIAN_JSON)) == shown(view(client, **RUSSIAN_JSON))


def test_a_link_that_filters_cases_opens_at_them(filled):
    _, client, rows = filled
    audit = {"tab": "audit", "id": rows["eager"].id}
    assert "data-target" not in view(client, **audit)
    for query in ({"reason": "any-failure"}, {"tag.lang": "ru"}):
        assert re.search(r'id="cases"[^>]*data-target', view(client, **audit, **query))


def test_a_finding_counts_its_passes_and_a_case_shows_its_reasoning(client, service):
    results = failing(lambda row, protocol: protocol == "xml", output='<tool_call>{"name": "calculator", ')
    next(record for record in results["records"] if record["case"] == CALL_CASE)["reasoning"] = ["Let me <think>."]
    row = service.submit(encoded(results)).row
    verdicts = [verdict for unit, verdict in service.graded(row.id).verdicts.items() if "malformed" in verdict.reason]
    passed = sum(verdict.passed for verdict in verdicts)
    told = f"{len(verdicts) - passed} of them failed, and {passed} passed"
    assert passed and told in view(client, tab="audit", id=row.id)
    assert "Let me <think>." in words(view(client, tab="audit", id=row.id, case=CALL_CASE))


def test_a_case_shows_its_whole_expectation(client):
    case = max(corpus_rows(), key=lambda row: len(row["expect"].get("answer_contains_any", ())))
    page = words(view(client, tab="cases", case=case["id"]))
    assert all(json.dumps(phrase, ensure_ascii=False) in page for phrase in case["expect"]["answer_contains_any"])


def test_messages_show_code_and_no_backticks(client, service):
    row = add(service, "org/a", caveats=["Add `--flag <x>`."], replay={"state": "skipped", "reason": "Run `verify`."})
    for page in (view(client), view(client, tab="audit", id=row.id), view(client, 404, size="huge")):
        assert "`" not in re.sub(r"<pre.*?</pre>", "", page, flags=re.S) and "<code>" in page


def fields(page):
    """The grading box's form, as a browser would send it."""
    form = page.partition('class="box"')[2].partition("</form>")[0]
    found = {
        name: html.unescape(text) for name, text in re.findall(r'<textarea id="([^"]*)"[^>]*>\n?(.*?)</', form, re.S)
    }
    return found | dict(re.findall(r'name="(stages|[\w-]+-null)" value="([^"]*)"', form))


def grade(client, case, form, **query):
    return client.post("/_site/view", params={"tab": "grade", "case": case, **query}, json=form).text


def test_a_pasted_record_keeps_its_protocol_and_its_null(client):
    record = {"protocol": "xml", "outputs": [None]}
    case = next(iter(re.findall(r'value="(en-negative[^"]*)"', view(client, tab="grade"))))
    page = grade(client, case, {"in": "json", "record": json.dumps(record)})
    assert "<option selected>xml" in page and "did not fit" in page
    assert "did not fit" in grade(client, case, fields(page))
    assert "did not fit" not in grade(client, case, fields(page) | {"model-1": "Sure."})
    assert "protocol is none of" in grade(client, case, {"record": json.dumps(record | {"protocol": "yaml"})})


def test_later_turns_keep_their_texts_when_a_call_is_added_or_removed(client, tooltalk):
    case = next(name for name in tooltalk.cases if len(turns := gold_turns(tooltalk, name)) > 2 and not turns[0])
    outputs = script(gold_turns(tooltalk, case))
    form = fields(grade(client, case, {"record": json.dumps(outputs)}, suite="tooltalk"))
    call = render_call("CurrentWeather", {"location": "Paris"}, "json")
    page = grade(client, case, form | {"model-1": call}, suite="tooltalk")
    added = fields(page)
    assert [added[f"model-{n}"] for n in range(1, len(outputs) + 2)] == [call, "", *outputs[1:]] and "Passed:" in page
    page = grade(client, case, added | {"model-1": outputs[0]}, suite="tooltalk")
    assert [fields(page)[f"model-{n}"] for n in range(1, len(outputs) + 1)] == outputs and "Passed:" in page


def test_a_call_that_was_refused_is_not_marked_as_equal(client, tooltalk):
    def logs_in_then_calls(name):
        return any(len(turn) > 1 and "UserLogin" in turn[0] for turn in gold_turns(tooltalk, name))

    case = next(filter(logs_in_then_calls, tooltalk.cases))
    whole = gold_turns(tooltalk, case)
    without = [[call for call in turn if "UserLogin" not in call] for turn in whole]
    pages = [grade(client, case, {"record": json.dumps(script(turns))}, suite="tooltalk") for turns in (whole, without)]
    assert ["refused when it was run" in page for page in pages] == [False, True]
