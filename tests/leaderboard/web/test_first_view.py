"""The first response is the whole page, and Gradio is fetched only for a form."""

import html
import re
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from leaderboard.pages import document
from leaderboard.settings import SiteSettings
from tests.leaderboard.clients import client_for, form, free_port
from tests.leaderboard.entries import HOSTILE, add, field, shown, view


def test_the_first_response_holds_the_view_that_the_address_names(client, service):
    field(service)
    query = {"size": "3B", "license": "open", "tag.lang": "ru", "spurious": "5"}
    page = client.get("/", params=query | {"__sign": "secret"})
    assert shown(page.text) == shown(view(client, **query)) == ["org/careful", "org/english"]
    assert "secret" not in page.text
    assert "private" in page.headers["cache-control"] and page.headers["content-encoding"] == "gzip"
    assert "<script" not in view(client)


def test_a_bad_address_is_explained_without_failing_a_start_up_check(client):
    page = client.get("/", params={"size": "huge"})
    assert page.status_code == client.head("/").status_code == 200
    assert "a number of parameters" in page.text


def test_a_name_stays_text_in_the_first_response(client, service):
    page = client.get("/", params={"tab": "audit", "id": add(service, HOSTILE[0]).id}).text
    assert HOSTILE[0] in html.unescape(re.search('property="og:title" content="([^"]*)"', page)[1])
    assert "<img" not in page and page.count("<script>") == 2


def test_only_a_writer_is_given_a_form(service):
    assert 'data-form="upload"' in client_for(service).get("/?tab=upload").text.partition("<body")[2][:40]
    assert '<body data-form="">' in client_for(service, host="0.0.0.0").get("/?tab=upload").text


def test_gradio_has_the_fonts_that_the_page_names():
    fonts = re.findall(r'url\("(static/[^"]+)"', document.styles())
    assert len(fonts) == 4
    for path in fonts:
        assert (files("gradio") / "templates/frontend" / path).is_file()


@pytest.mark.browser
def test_gradio_waits_for_a_form_and_calls_no_other_host(page, service):
    from leaderboard.web.site import launch

    add(service, "org/model")
    site = launch(service, SiteSettings(port=free_port()))
    url, requested = site.local_url, []

    try:
        page.on("request", lambda request: requested.append(request.url))
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(url)
        expect(page.locator("#ranking .model a").last).to_have_text("org/model")
        assert [address for address in requested if "/static/fonts/" not in address] == [url]

        page.route("**/upload-form?*", lambda route: route.abort(), times=1)
        page.locator("#to-upload").click()
        expect(page.get_by_text("The form did not load")).to_be_visible()
        page.reload()
        expect(form(page, "upload").get_by_role("button", name="Grade and publish")).to_be_visible()
        expect(page.get_by_text("Loading the form")).to_be_hidden()
        expect(page).to_have_title(re.compile("^Upload"))
        page.locator("#command-tooltalk").click()
        expect(page.locator("#command-tooltalk")).to_have_attribute("aria-current", "true")
        page.locator("#to-request").click()
        expect(form(page, "request").get_by_label("tooltalk")).to_be_checked()
        assert [address for address in requested if not address.startswith((url, "data:", "blob:"))] == []
    finally:
        site.close(verbose=False)
