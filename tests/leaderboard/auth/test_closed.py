"""A board with a read token."""

import re

import pytest
from playwright.sync_api import expect

from leaderboard.settings import SiteSettings
from tests.leaderboard.auth.test_access import may_write
from tests.leaderboard.clients import assert_error, client_for
from tests.leaderboard.serving import serving
from tests.support.stores import results_file
from tooluse1.core.errors import InputError

READ, WRITE = "the-token-for-readers", "the-token-for-writers"


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.fixture
def row(service):
    return service.submit(results_file("org/secret")).row


@pytest.fixture
def client(service):
    return client_for(service, read_token=READ, write_token=WRITE)


def test_every_route_needs_a_token_and_tells_nothing_without(client, row):
    described = client.get("/openapi.json", headers=bearer(READ)).json()["paths"]
    paths = [re.sub("{.*}", "tooluse1" if "suite" in path else row.id, path) for path in described]
    paths += ["/", f"/?tab=audit&id={row.id}", "/_site/view", "/openapi.json", "/config", "/gradio_api/file=x", "/else"]
    for path in paths:
        for method in ("GET", "HEAD", "POST", "OPTIONS"):
            for headers in ({}, bearer("a-token-of-another-board")):
                response = client.request(method, path, headers=headers)
                assert response.status_code == 401, (method, path)
                assert "org/secret" not in response.text and row.id not in response.text
    for token in (READ, WRITE):
        for path in ("/", "/healthz", f"/api/v1/submissions/{row.id}/raw", f"/api/v1/submissions/{row.id}/badge.svg"):
            response = client.get(path, headers=bearer(token))
            assert (response.status_code, response.headers["cache-control"]) == (200, "private, no-store")


def test_the_read_token_never_writes(client, service):
    assert not may_write(client, bearer(READ)) and may_write(client, bearer(WRITE))
    client.post("/_site/unlock", json={"token": READ})
    assert client.get("/healthz").status_code == 200 and not may_write(client)
    assert "write token" in client.post("/_site/unlock", json={"token": READ}).json()["message"]
    client.post("/_site/unlock", json={"token": WRITE})
    assert may_write(client)
    assert_error(client_for(service, read_token=READ).post("/api/v1/requests", headers=bearer(READ)), 403, "read_only")


def test_another_host_can_link_to_the_board_but_not_read_it_by_script(client):
    client.post("/_site/unlock", json={"token": READ})
    assert client.get("/", headers={"sec-fetch-site": "cross-site"}).status_code == 200
    scripted = {"origin": "http://wiki.test", "sec-fetch-site": "same-site"}
    assert_error(client.get("/api/v1/boards/tooluse1", headers=scripted), 403, "cross_site")


@pytest.mark.parametrize("more", [{"TOOLUSE1_READ_TOKEN": "short"}, {"SPACE_ID": "org/board"}])
def test_a_token_that_would_not_close_the_board_is_refused(more):
    with pytest.raises(InputError, match="TOOLUSE1_READ_TOKEN"):
        SiteSettings.from_env({"TOOLUSE1_READ_TOKEN": READ} | more)


@pytest.mark.browser
def test_a_link_opens_once_unlocked_and_locking_hides_it_again(page, service, row):
    with serving(service, read_token=READ) as url:
        page.goto(f"{url}/?tab=audit&id={row.id}")
        for token in ("wrong", READ):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Unlock").click()
            expect(page.locator("body")).to_contain_text("org/secret" if token == READ else "not this board's token")
        expect(page.locator("body")).to_contain_text("Bearer $TOOLUSE1_READ_TOKEN")
        page.get_by_role("button", name="Lock").click()
        expect(page.locator("#heading")).to_have_text("This board is closed")
        assert "org/secret" not in page.content()
