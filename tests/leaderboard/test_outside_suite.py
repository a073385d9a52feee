"""A suite from another package is on every page and route."""

import pytest

from tests.support.evidence import view
from tests.support.outside_suite import Bare, Versioned, answers, install


@pytest.mark.parametrize("factory", [Bare, Versioned])
def test_every_page_and_route_shows_it(factory, client, request):
    suite = install(factory, request)
    a, b = (client.post("/api/v1/submissions", content=answers(suite, f"org/{n}")).json()["id"] for n in "ab")
    pages = [
        ("org/a", {}),
        ("org/a", {"view": "plots"}),
        ("org/a", {"tab": "overview"}),
        ("org/a", {"tab": "audit"}),
        ("expected 5", {"tab": "audit", "id": a, "regrade": 1}),
        ("2+2", {"tab": "audit", "id": a, "case": "two"}),
        ("org/b", {"tab": "compare", "a": a}),
        ("org/b", {"tab": "compare", "a": a, "b": b}),
        ("2+2", {"tab": "compare", "a": a, "b": b, "case": "two"}),
        ("3+3", {"tab": "cases"}),
        ("org/b", {"tab": "cases", "case": "two"}),
        ("expected 6", {"tab": "grade", "case": "three", "model-1": "7"}),
        (f"--suite {suite.name}", {"tab": "upload"}),
        (f"--suite {suite.name}", {"tab": "request"}),
        (suite.digest, {"tab": "about"}),
    ]
    for expected, query in pages:
        assert expected in view(client, suite=suite.name, **query), query
    for query in ({"tab": "about"}, {"tab": "audit", "id": a}):
        assert ("Fresh cases" in view(client, suite=suite.name, **query)) == (factory is Versioned)

    assert [row["rank"] for row in client.get(f"/api/v1/boards/{suite.name}").json()["rows"]] == [1, 1]
    assert "sums_score" in client.get("/api/v1/overview?format=csv").text
    assert client.get(f"/api/v1/compare?a={a}&b={b}").json()["difference"] == 0
    for route in ("cases", "regrade", "badge.svg", "eval-results.yaml"):
        assert client.get(f"/api/v1/submissions/{a}/{route}").status_code == 200
