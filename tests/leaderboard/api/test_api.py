import asyncio
import csv
import gzip
import hashlib
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.requests import Request

from leaderboard.api.csv_export import to_csv
from leaderboard.http.body import read_body
from submissions.service import Service
from tests.leaderboard.clients import assert_error, client_for
from tests.support.hub.models import fake_model_files
from tests.support.results import make_results, results_bytes
from tooluse1.core.errors import InputError, UnavailableError

BOARD, SUBMISSIONS, REQUESTS = "/api/v1/boards/tooluse1", "/api/v1/submissions", "/api/v1/requests"


def ranks(client, **params):
    return [(row["rank"], row["model"]) for row in client.get(BOARD, params=params).json()["rows"]]


def test_an_upload_is_regraded_and_held_once(client):
    data = json.dumps(make_results("org/model", wrong=0.25) | {"summary": {"score": 1.0}}).encode()
    first = client.post(SUBMISSIONS, content=data, headers={"content-type": "application/x-www-form-urlencoded"})
    body = first.json()
    assert first.status_code == 201
    assert body["id"] == hashlib.sha256(data).hexdigest()[:16]
    assert (body["score"], body["claimed_score"], body["trust"], body["rank"]) == (0.75, 1.0, "self-reported", 1)
    assert client.get(first.headers["location"]).json() == body

    again = client.post(SUBMISSIONS, content=gzip.compress(data))
    assert (again.status_code, again.json()["id"]) == (200, body["id"])


def test_a_raw_file_comes_back_unchanged_and_only_as_a_download(client):
    data = results_bytes().decode().encode("utf-16")
    raw = client.get(client.post(SUBMISSIONS, content=gzip.compress(data)).headers["location"] + "/raw")
    assert raw.content == data
    assert raw.headers["content-type"] == "application/octet-stream"
    assert raw.headers["content-disposition"].startswith("attachment")
    assert raw.headers["x-content-type-options"] == "nosniff"


def test_cases_have_a_verdict_each_even_around_a_lone_surrogate(client):
    results = make_results()
    results["records"][0]["outputs"] = ['{"name": "to\ud800ol", "arguments": {"a": NaN, "b": 1e999}}']
    cases = client.post(SUBMISSIONS, content=json.dumps(results)).headers["location"] + "/cases"
    everything = client.get(cases).json()
    assert len(everything["cases"]) == everything["total"] == 564
    [failed] = client.get(cases, params={"passed": "false"}).json()["cases"]
    assert (failed["case"], failed["protocol"], failed["passed"]) == (results["records"][0]["case"], "json", False)


def test_a_board_is_ranked_paged_and_split_by_division(client, service):
    service.submit(results_bytes("org/third", wrong=0.5))
    service.submit(results_bytes("org/first"))
    service.submit(results_bytes("org/second", wrong=0.25))
    service.submit(results_bytes("org/thinker", thinking=True))
    service.submit(results_bytes("org/partial", protocols=["json"]))
    assert ranks(client) == [(1, "org/first"), (2, "org/second"), (3, "org/third")]
    assert ranks(client, limit=1, offset=1) == [(2, "org/second")]
    assert client.get(BOARD, params={"limit": 0}).json()["total"] == 3
    assert ranks(client, division="open") == [(1, "org/thinker")]
    assert ranks(client, checked=1) == []
    assert len(ranks(client, division="all")) == 5
    [unranked] = client.get(BOARD, params={"division": "unranked"}).json()["rows"]
    assert unranked["rank"] is None and "xml" in unranked["unranked_reason"]


def test_csv_has_a_column_per_figure_and_no_formula(client, service):
    service.submit(results_bytes("=1+1", wrong=0.25))
    [row] = csv.DictReader(io.StringIO(client.get(BOARD, params={"format": "csv"}).text))
    assert (row["model"], row["score"], row["rank"]) == ("'=1+1", "0.75", "1")
    assert sum(float(row[f"score_{name}"]) for name in ("json", "xml", "plain")) == pytest.approx(3 * 0.75)


def test_csv_says_why_a_row_is_in_the_open_division(client, service):
    service.submit(results_bytes(thinking=True, max_new_tokens=4096))
    [row] = csv.DictReader(io.StringIO(client.get(BOARD, params={"format": "csv", "division": "open"}).text))
    assert row["departures"] == "thinking, a limit of 4096 tokens"


@pytest.mark.parametrize("text", ["=A1", "+1", "-1", "@SUM(1)", "\tx", "\rx", "  =A1", "＝A1"])
def test_text_that_would_run_is_marked_as_text(text):
    assert list(csv.reader(io.StringIO(to_csv(["a"], [{"a": text}]), newline="")))[1] == ["'" + text]


def test_csv_keeps_numbers_and_spells_out_what_it_cannot_hold():
    assert to_csv(["a", "b"], [{"a": -1.5, "b": "x;=1\ud800\x1b"}]) == 'a,b\r\n-1.5,"x;=1\\ud800\\u001b"\r\n'


def test_a_request_is_pinned_queued_and_held_once(client, hub):
    commit = hub.add("org/one", fake_model_files())
    hub.add("org/two", fake_model_files())
    first = client.post(REQUESTS, content='{"model": "org/one"}', headers={"content-type": "text/plain"})
    assert first.status_code == 201
    assert (first.json()["state"], first.json()["revision"], first.json()["position"]) == ("pending", commit, 1)
    again = client.post(REQUESTS, json={"model": "org/one"})
    assert (again.status_code, again.json()["id"]) == (200, first.json()["id"])

    second = client.post(REQUESTS, json={"model": "org/two"})
    assert client.get(second.headers["location"]).json()["position"] == 2
    assert [request["model"] for request in client.get(REQUESTS).json()["requests"]] == ["org/one", "org/two"]
    assert client.get(REQUESTS, params={"state": "failed"}).json()["total"] == 0
    assert client.get("/healthz").json()["queue_depth"] == 2


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/api", None, 404, "not_found"),
        ("GET", "/api/v2/anything", None, 404, "not_found"),
        ("POST", "/api/v1/anything", b"{}", 404, "not_found"),
        ("DELETE", SUBMISSIONS, None, 405, "method_not_allowed"),
        ("GET", "/api/v1/boards/nope", None, 404, "unknown_suite"),
        ("GET", BOARD + "?limit=-1", None, 400, "invalid_parameter"),
        ("GET", BOARD + "?offset=x", None, 400, "invalid_parameter"),
        ("GET", BOARD + "?division=best", None, 400, "invalid_parameter"),
        ("GET", SUBMISSIONS + "/0123456789abcdef", None, 404, "not_found"),
        ("GET", SUBMISSIONS + "/%00/raw", None, 404, "not_found"),
        ("GET", SUBMISSIONS + "/x/cases", None, 404, "not_found"),
        ("GET", REQUESTS + "/x", None, 404, "not_found"),
        ("POST", REQUESTS, b"", 400, "invalid_body"),
        ("POST", REQUESTS, b"model=org/name", 400, "invalid_body"),
        ("POST", REQUESTS, b'{"model": 1}', 400, "invalid_body"),
        ("POST", REQUESTS, b'{"model": "a/b", "revison": "v1"}', 400, "invalid_body"),
        ("POST", REQUESTS, b'{"model": "\\ud800"}', 400, "invalid_body"),
        pytest.param("POST", REQUESTS, b"[" * 9999, 400, "invalid_body", id="nested"),
        pytest.param("POST", REQUESTS, b" " * 70_000, 413, "too_large", id="long"),
        ("POST", REQUESTS, b'{"model": "org/absent"}', 400, "model_not_found"),
        ("POST", REQUESTS, b'{"model": "a/b", "suite": "nope"}', 400, "unknown_suite"),
    ],
)
def test_every_error_has_one_shape(client, method, path, body, status, code):
    assert_error(client.request(method, path, content=body), status, code)


def test_a_refused_file_is_explained_and_not_listed(client):
    results = make_results() | {"suite": {"name": "tooluse1", "digest": "sha256:0"}}
    assert_error(client.post(SUBMISSIONS, json=results), 400, "wrong_digest")
    assert ranks(client, division="all") == []


@pytest.mark.parametrize(
    ("fault", "code"), [(UnavailableError("full", "Disk full."), "full"), (OSError("/x"), "internal")]
)
def test_our_own_faults_are_503_and_say_when_to_retry(client, service, monkeypatch, fault, code):
    def fail(data):
        raise fault

    monkeypatch.setattr(service, "submit", fail)
    response = client.post(SUBMISSIONS, content=b"{}")
    assert_error(response, 503, code)
    assert int(response.headers["retry-after"]) > 0
    assert "/x" not in response.text


def test_the_size_limit_holds_before_and_after_gunzip(settings):
    client = client_for(Service.open(settings.model_copy(update={"max_file_mb": 0.01})))
    for body in (b" " * 20_000, gzip.compress(b" " * 20_000)):
        assert_error(client.post(SUBMISSIONS, content=body), 413, "too_large")


@pytest.mark.parametrize(("headers", "chunks"), [([], 11), ([(b"content-length", b"1001")], 0)])
def test_reading_stops_at_the_limit(headers, chunks):
    received = []

    async def endless():
        received.append(100)
        return {"type": "http.request", "body": b"x" * 100, "more_body": True}

    with pytest.raises(InputError, match="limit"):
        asyncio.run(read_body(Request({"type": "http", "headers": headers}, endless), 1000))
    assert len(received) == chunks


def test_readers_are_served_while_an_upload_is_graded(client, service, monkeypatch):
    grading, served = threading.Event(), threading.Event()
    submit = service.submit

    def held_up(data):
        grading.set()
        assert served.wait(30)
        return submit(data)

    monkeypatch.setattr(service, "submit", held_up)
    with client, ThreadPoolExecutor() as pool:
        upload = pool.submit(client.post, SUBMISSIONS, content=results_bytes())
        assert grading.wait(30)
        assert ranks(client) == []
        served.set()
        assert upload.result().status_code == 201


def test_openapi_describes_every_route_with_its_errors(client):
    paths = client.get("/openapi.json").json()["paths"]
    submission = SUBMISSIONS + "/{id}"
    assert set(paths) >= {"/healthz", "/api/v1/boards/{suite}", SUBMISSIONS, REQUESTS, REQUESTS + "/{id}"}
    assert set(paths) >= {submission, submission + "/raw", submission + "/cases"}
    for operations in paths.values():
        for operation in operations.values():
            assert {"4XX", "503"} <= set(operation["responses"]) and "422" not in operation["responses"]
