import base64
import logging

import httpx
import pytest
from joserfc.jwk import ECKey
from starlette.applications import Starlette
from starlette.testclient import TestClient

from leaderboard.auth import sessions
from leaderboard.auth.access import AccessPolicy
from leaderboard.settings import SiteSettings
from leaderboard.web.routes import app_arguments
from submissions.service import Service
from tests.leaderboard.auth.provider import CLIENT_SECRET, Provider
from tests.leaderboard.clients import assert_error
from tests.support.hub.models import fake_model_files
from tests.support.stores import results_file

HOST = "space.test"
KEY = "ab" * 16
WRITES = ["/api/v1/submissions", "/api/v1/requests", "/gradio_api/upload", "/gradio_api/queue/join"]


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def visitor(service, provider):
    """Opens a browser, with cookies of its own, on one running Space."""
    app = space(service, provider.environment(f"{HOST},board.test"))
    return lambda: browser(app)


def space(service, environment, read_only=None):
    return Starlette(**app_arguments(service, AccessPolicy(SiteSettings.from_env(environment), read_only)))


def browser(app):
    return TestClient(app, base_url=f"https://{HOST}", follow_redirects=False)


def callback_for(client, query="", site="same-origin"):
    start = client.get(f"/login/huggingface?{query}", headers={"sec-fetch-site": site})
    return httpx.get(start.headers["location"], trust_env=False).headers["location"]


def sign_in(client, query="", site="same-origin"):
    return client.get(callback_for(client, query, site))


def upload(client, model="org/model", **options):
    return client.post(WRITES[0], content=results_file(model), **options)


def test_writing_needs_a_sign_in_and_reading_does_not(visitor):
    client = visitor()
    for path in WRITES:
        for headers in ({}, {"authorization": "Bearer hf_token"}, {"host": "127.0.0.1"}):
            assert_error(client.post(path, headers=headers), 401, "sign_in_required")
    page = client.get("/_site/view?tab=request")
    assert "login/huggingface?tab=request" in page.text and 'data-form=""' in page.text
    assert client.post("/_site/view", json={"tab": "about"}).text == client.get("/_site/view?tab=about").text
    assert "\\ud800" in client.post("/_site/view", content=rb'{"tab": "\ud800"}').text
    assert_error(client.post("/_site/view", json={"tab": 1}), 400, "invalid_body")
    assert client.get("/api/v1/boards/tooluse1").status_code == 200


def test_the_submitter_is_recorded_and_has_a_quota_of_their_own(settings, provider, hub):
    service = Service.open(settings.model_copy(update={"uploads_per_day": 1, "requests_per_day": 1}))
    app = space(service, provider.environment(HOST))
    for provider.user in ("ann", "bob"):
        client, names = browser(app), [f"{provider.user}/{name}" for name in ("first", "second")]
        for name in names:
            hub.add(name, fake_model_files())
        assert sign_in(client, "tab=request&suite=tooltalk").headers["location"] == "/?tab=request&suite=tooltalk"
        assert upload(client, names[0]).json()["submitter"] == provider.user
        assert client.post(WRITES[1], json={"model": names[0]}).json()["submitter"] == provider.user
        assert_error(upload(client, names[1]), 429, "quota")
        assert_error(client.post(WRITES[1], json={"model": names[1]}), 429, "quota")


def test_no_token_reaches_a_cookie_a_page_or_a_log(visitor, provider, caplog):
    caplog.set_level(logging.INFO)
    client = visitor()
    finished = sign_in(client)
    cookie = client.cookies[sessions.COOKIE]
    assert base64.urlsafe_b64decode(cookie.split(".")[0] + "==") == b'"ann"' and len(client.cookies) == 1
    seen = str(finished.headers) + client.get("/_site/view?tab=upload").text + caplog.text
    assert not [secret for secret in (*provider.issued, CLIENT_SECRET) if secret in seen]
    assert CLIENT_SECRET not in repr(SiteSettings.from_env(provider.environment(HOST)))


def test_another_site_can_neither_write_as_a_visitor_nor_frame_them(visitor, provider):
    client = visitor()
    assert "content-security-policy" not in client.get("/healthz").headers
    sign_in(client)
    for headers in ({"sec-fetch-site": "cross-site"}, {"sec-fetch-site": "same-site"}, {"origin": "https://a.test"}):
        for path in (*WRITES, "/logout", "/login/frame", "/_site/view"):
            assert_error(client.post(path, headers=headers), 403, "cross_site")
    headers = client.get("/healthz").headers
    assert headers["content-security-policy"] == f"frame-ancestors 'self' {provider.url}"
    assert "x-frame-options" not in headers


def test_signing_out_ends_every_copy_of_that_users_cookies_for_good(visitor, provider):
    tab, frame, other = visitor(), visitor(), visitor()
    sign_in(tab, f"frame={KEY}")
    frame.post("/login/frame", json={"key": KEY})
    copied = {"cookie": f"{sessions.COOKIE}={frame.cookies[sessions.COOKIE]}"}
    provider.user = "bob"
    sign_in(other)
    frame.post("/logout")
    for client in (frame, tab):
        assert_error(upload(client), 401, "sign_in_required")
    provider.user = "ann"
    sign_in(frame)
    assert_error(upload(visitor(), headers=copied), 401, "sign_in_required")
    assert upload(frame).status_code == 201 and upload(other, "org/other").status_code == 201


def test_a_session_ends_when_expired_or_altered(visitor, monkeypatch):
    client = visitor()
    sign_in(client)
    cookie = client.cookies[sessions.COOKIE]
    client.cookies.clear()
    for forged in ("ImJvYiI." + cookie.partition(".")[2], cookie.rpartition(".")[0], "", "\xe9.\xe9.\xe9"):
        assert upload(client, headers={"cookie": f"{sessions.COOKIE}={forged}".encode("latin-1")}).status_code == 401
    kept = {"cookie": f"{sessions.COOKIE}={cookie}"}
    assert upload(client, headers=kept).status_code == 201
    monkeypatch.setattr(sessions, "LIFETIME_SECONDS", -1)
    assert upload(client, headers=kept).status_code == 401


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({"user": None}, "declined"),
        ({"user": "(local)"}, "failed"),
        ({"claims": {"aud": "another-space"}}, "failed"),
        ({"claims": {"iss": "https://a.test"}}, "failed"),
        ({"claims": {"nonce": "another"}}, "failed"),
        ({"claims": {"exp": 1}}, "failed"),
        ({"signing_key": ECKey.generate_key("P-256", {"kid": "1"})}, "failed"),
        ({"faults": {"token_endpoint": 500}}, "failed"),
    ],
)
def test_a_bad_answer_from_the_provider_signs_nobody_in(visitor, provider, change, outcome):
    vars(provider).update(change)
    client = visitor()
    back = sign_in(client).headers["location"]
    assert back == f"/?tab=upload&signin={outcome}"
    assert 'role="alert"' in client.get(f"/_site/view{back[1:]}").text
    assert_error(upload(client), 401, "sign_in_required")


def test_a_provider_that_is_down_is_reported(visitor, provider):
    provider.faults["openid-configuration"] = 503
    assert visitor().get("/login/huggingface").headers["location"] == "/?tab=upload&signin=failed"


def test_a_callback_works_only_in_the_browser_that_began(visitor):
    other = visitor()
    for address in (callback_for(visitor()), "/login/callback"):
        assert "signin=" in other.get(address).headers["location"]
    assert_error(upload(other), 401, "sign_in_required")


def test_a_frame_collects_its_session_once(visitor):
    frame, late = visitor(), visitor()
    assert frame.post("/login/frame", json={"key": KEY}).status_code == 202
    sign_in(visitor(), f"frame={KEY}")
    assert "SameSite=None; Partitioned" in frame.post("/login/frame", json={"key": KEY}).headers["set-cookie"]
    assert upload(frame).json()["submitter"] == "ann"
    assert late.post("/login/frame", json={"key": KEY}).status_code == 202


@pytest.mark.parametrize("site", ["cross-site", "same-site", "none"])
def test_a_key_in_a_link_from_elsewhere_collects_nothing(visitor, site):
    sign_in(visitor(), f"frame={KEY}", site)
    assert visitor().post("/login/frame", json={"key": KEY}).status_code == 202


def test_a_custom_domain_signs_in_on_the_spaces_own_host(visitor):
    moved = visitor().get("https://board.test/login/huggingface?tab=request&next=//a.test")
    assert moved.headers["location"] == f"https://{HOST}/login/huggingface?tab=request"


def test_off_a_space_no_sign_in_exists_and_no_cookie_counts(service, visitor, provider):
    signed_in = visitor()
    sign_in(signed_in)
    environment = provider.environment(HOST) | {"SPACE_ID": "", "GRADIO_SERVER_NAME": "0.0.0.0"}
    client = browser(space(service, environment))
    assert [client.get(f"/login/{name}").status_code for name in ("huggingface", "callback")] == [404, 404]
    cookie = {"cookie": f"{sessions.COOKIE}={signed_in.cookies[sessions.COOKIE]}"}
    assert_error(upload(client, headers=cookie), 403, "read_only")


def test_a_read_only_store_says_why_instead_of_asking_for_a_sign_in(service, provider):
    client = browser(space(service, provider.environment(HOST), "The store is a folder."))
    page = client.get("/_site/view?tab=upload").text
    assert "The store is a folder." in page and "login/" not in page
    sign_in(client)
    assert_error(upload(client), 403, "read_only")
