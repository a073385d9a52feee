"""Rows with known strengths and weaknesses, for the tests of the board."""

import json
import re

from tests.support.results import corpus_rows, make_results, wrong_output

HOSTILE = [
    '<img src=x onerror="document.title=1"></title></text><script>document.title=1</script>',
    "[a](http://127.0.0.1:1/) ![b](x) **bold** $$x$$ {{7*7}}",
    '=HYPERLINK("x")',
    "../../up: [\n- &a \x1b\uffff",
]


def add(service, model, fails=lambda case, protocol: False, settings=None, **columns):
    """Upload a run that fails exactly where `fails` says, then set the columns that only the board may set."""
    results, cases = make_results(model, **settings or {}), {case["id"]: case for case in corpus_rows()}
    for record in results["records"]:
        if fails(case := cases[record["case"]], record["protocol"]):
            record["outputs"] = [wrong_output(case, record["protocol"])]
    return change(service, service.submit(json.dumps(results).encode()).row, **columns)


def change(service, row, **columns):
    row = row.replace(**columns)
    service.table.update("Change a row", lambda edit: edit.put(row))
    return row


def field(service):
    """Five models. Under 3B, open and rarely spurious, `org/careful` is the best in Russian, and in nothing else."""

    def in_russian(case, protocol):
        return case["lang"] == "ru" and case["difficulty"] != "easy" and bool(case["expect"]["tool"])

    def careful(case, protocol):
        return bool(case["expect"]["tool"]) and (case["lang"] == "en" or case["difficulty"] == "hard")

    def eager(case, protocol):
        return not case["expect"]["tool"] and protocol == "xml"

    usage = {"usage": {"tokens_per_case": 41.6, "seconds_per_case": 0.25}}
    rows = [
        add(service, "org/large", parameters=70 * 10**9, license="mit", trust="evaluated", extra=usage),
        add(service, "org/eager", eager, parameters=10**9, license="apache-2.0", trust="replayed"),
        add(service, "org/english", in_russian, parameters=2 * 10**9, license="mit"),
        add(service, "org/careful", careful, parameters=5 * 10**8, license="apache-2.0", trust="evaluated"),
        add(service, "org/restricted", lambda case, _: case["id"].endswith("1"), parameters=10**9, license="gemma"),
    ]
    return {row.model.removeprefix("org/"): row for row in rows}


def view(client, status=200, **query):
    response = client.get("/_site/view", params=query)
    assert response.status_code == status, response.text
    return response.text


def shown(page):
    return re.findall(r'class="model">\s*<a href="\?tab=audit[^>]*>([^<]*)<', page)
