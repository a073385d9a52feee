import pytest

from tests.leaderboard.clients import assert_error, client_for

TOKEN = "a-token-of-some-length"
BEARER = {"authorization": f"Bearer {TOKEN}"}
WRITES = ["/api/v1/submissions", "/api/v1/requests", "/gradio_api/upload", "/gradio_api/queue/join"]


def may_write(client, headers=None):
    """A writer's empty request gets as far as being invalid."""
    return client.post("/api/v1/requests", headers=headers).json()["error"] == "invalid_body"


def page(client, name="upload"):
    return client.get("/_site/view", params={"tab": name}).text


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"host": "localhost:7860"},
        {"host": "[::1]:7860"},
        {"origin": "http://127.0.0.1:7860"},
        {"origin": "http://127.0.0.1:7860", "sec-fetch-site": "same-origin"},
    ],
)
def test_loopback_is_open(client, headers):
    assert may_write(client, headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:8000"},
        {"origin": "null"},
        {"origin": "http://["},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_cannot_write_even_with_the_token(service, headers):
    client = client_for(service, write_token=TOKEN)
    for path in [*WRITES, "/_site/unlock"]:
        assert_error(client.post(path, headers=headers | BEARER), 403, "cross_site")
    assert client.get("/healthz", headers=headers).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example:7860", "origin": "http://rebound.example:7860", "sec-fetch-site": "same-origin"},
        {"host": "127.0.0.1.rebound.example"},
        {"host": "localhost.rebound.example"},
        {"x-forwarded-for": "203.0.113.9"},
    ],
)
def test_a_rebound_name_or_a_proxy_is_not_loopback(client, headers):
    for path in WRITES:
        assert_error(client.post(path, headers=headers), 403, "read_only")


@pytest.mark.parametrize(
    ("site", "reason"),
    [({"host": "0.0.0.0"}, "TOOLUSE1_WRITE_TOKEN"), ({"on_space": True, "write_token": TOKEN}, "Space")],
)
def test_a_read_only_board_says_why_and_hides_its_forms(service, site, reason):
    client = client_for(service, **site)
    for path in WRITES:
        response = client.post(path, headers=BEARER)
        assert_error(response, 403, "read_only")
        assert reason in response.json()["message"]
    for name in ("upload", "request"):
        assert reason in page(client, name) and 'data-form=""' in page(client, name)
    assert client.get("/api/v1/boards/tooluse1").status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "127.0.0.1"])
def test_a_token_that_is_set_is_always_needed(service, host):
    client = client_for(service, host=host, write_token=TOKEN)
    for headers in (
        {},
        {"authorization": "Bearer another-token-of-some-length"},
        {"authorization": "Bearer "},
        {"authorization": b"Bearer \xe9"},
        {"cookie": "tooluse1_writer=x"},
    ):
        for path in WRITES:
            assert_error(client.post(path, headers=headers), 401, "token_required")
    assert may_write(client, BEARER)


def test_a_browser_unlocks_with_the_token_and_never_keeps_it(service):
    client = client_for(service, host="0.0.0.0", write_token=TOKEN)
    assert_error(client.post("/_site/unlock", json={"token": "wrong"}), 401, "token_required")
    assert not may_write(client) and 'class="unlock"' in page(client)

    cookie = client.post("/_site/unlock", json={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
    assert may_write(client) and 'data-form="upload"' in page(client)


def test_locking_ends_every_copy_of_that_browsers_cookie_and_no_other(service):
    client = client_for(service, write_token=TOKEN)

    def unlock():
        cookie = client.post("/_site/unlock", json={"token": TOKEN}).headers["set-cookie"].partition(";")[0]
        client.cookies.clear()
        return {"cookie": cookie}

    first, second = unlock(), unlock()
    assert 'id="lock"' in client.get("/", headers=first).text and 'id="lock"' not in client.get("/").text
    assert "Max-Age=0" in client.post("/_site/lock", headers=first).headers["set-cookie"]
    assert not may_write(client, first) and may_write(client, second)
    assert not may_write(client_for(service, write_token=TOKEN), second)


def test_nothing_unlocks_a_board_that_has_no_token(service):
    assert_error(client_for(service, host="0.0.0.0").post("/_site/unlock", json={"token": ""}), 401, "token_required")
