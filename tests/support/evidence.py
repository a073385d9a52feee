"""Results files with a known fault, and rows with every kind of evidence."""

import html
import json
import re

from submissions.store.records import Request
from submissions.trust import fresh, replays
from tests.submissions.trust.test_fresh import COMMIT, play
from tests.support.results import corpus_rows, make_results, wrong_output
from tests.tooluse1.suites.tooltalk.helpers import gold_turns, script
from tooluse1 import suites
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results
from tooluse1.results.schema import FORMAT
from tooluse1.suites.tooluse1.fresh.selftest import memoriser

HOSTILE = '</script></textarea></pre><img src=x onerror="document.title=1"> **bold** [a](//x) {{7*7}}'
CALL_CASE = "en-calculator-01"


def failing(fails, output=None, model="org/model", **settings):
    """A perfect ToolUse.1 run, except where `fails(corpus row, protocol)`."""
    results, rows = make_results(model, **settings), {row["id"]: row for row in corpus_rows()}
    for record in results["records"]:
        row, protocol = rows[record["case"]], record["protocol"]
        if fails(row, protocol):
            record["outputs"] = [wrong_output(row, protocol) if output is None else output]
    return results


def talk(outputs=None, model="org/talker"):
    """A perfect ToolTalk run, except for `outputs`."""
    suite = suites.load("tooltalk")
    records = {name: script(gold_turns(suite, name)) for name in suite.cases} | (outputs or {})
    return {
        "format": FORMAT,
        "suite": {"name": "tooltalk", "digest": suite.digest},
        "model": {"id": model},
        "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": 512},
        "records": [{"case": name, "outputs": texts} for name, texts in records.items()],
    }


def encoded(results):
    return json.dumps(results).encode()


def graded(results):
    return grade_results(read_results(encoded(results)).results)


def put(service, row):
    service.table.update("Change a row", lambda edit: edit.put(row))
    return row


def memorised(service):
    """A row whose fresh cases show a drop."""
    runner = memoriser(suites.load().corpus.cases)
    row = service.submit(play(runner, suites.load())).row
    played = fresh.validate(row, play(runner, suites.load().fresh(7)), 7)
    service.table.update("Attach", lambda edit: edit.put(fresh.attach(service.table, edit, row, played)))
    return service.submission(row.id)


def disputed(service, row, text="927"):
    place = {"case": CALL_CASE, "protocol": "xml", "turn": 0, "offset": 12, "before": "the sum is "}
    evidence = {
        "verdict": "mismatch",
        "reason": "The weights do not produce 2 of the file's 564 records.",
        "model": row.model,
        "revision": COMMIT,
        "dtype": "float32",
        "records": 564,
        "diverging": 2,
        "largest_gap": 7.25,
        "tolerance": 0.01,
        "uploaded_user_turns": False,
        "divergences": [
            place | {"cause": "token", "gap": 7.25, "recorded": text, "preferred": " about"},
            place | {"cause": "too_long", "protocol": "plain", "gap": None, "recorded": "more", "preferred": ""},
        ],
    }
    request = Request.model_construct(id="0" * 16, revision=COMMIT)
    return put(service, replays.attach(row.replace(revision=COMMIT), request, evidence))


def view(client, status=200, **query):
    response = client.get("/_site/view", params=query)
    assert response.status_code == status, response.text
    return response.text


def words(page):
    """A page's text, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def listed(page):
    return int(re.search(r"\d+–\d+ of (\d+)", page.partition('class="pager"')[2].replace(",", ""))[1])
