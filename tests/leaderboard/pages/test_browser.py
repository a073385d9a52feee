"""The site as a visitor meets it: Chromium, the real server and the real worker."""

import json

import pytest
from playwright.sync_api import expect

from leaderboard.settings import SiteSettings
from submissions.service import Service
from tests.leaderboard.clients import form, free_port
from tests.support.hub.models import tiny_model_files
from tests.support.results import make_results, results_bytes

pytestmark = pytest.mark.browser

MARKUP = '<img src="x" onerror="document.title = 1"> **${7 * 7}** {{value}}'


@pytest.fixture
def url(settings):
    from leaderboard.web.site import launch

    service = Service.open(settings.model_copy(update={"executor": "local", "progress_seconds": 0.2}))
    service.submit(results_bytes("org/strong", wrong=0.1))
    service.submit(results_bytes("org/weak", wrong=0.5))
    site = launch(service, SiteSettings(port=free_port()))
    service.start()
    yield site.local_url
    service.close()
    site.close(verbose=False)


def test_browse_upload_request_and_audit(page, url, hub, tmp_path):
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    models = page.locator("#ranking tbody .model a")

    def go(name):
        page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()

    # Browse, partly by keyboard.
    page.goto(url)
    expect(models).to_have_text(["org/strong", "org/weak"])
    expect(page.locator("#ranking .baseline")).to_have_count(2)
    page.locator("#sort-score").press("Enter")
    expect(models).to_have_text(["org/weak", "org/strong"])
    expect(page.locator("#sort-score")).to_be_focused()
    page.get_by_label("Search models").press_sequentially("stro")
    expect(models).to_have_text(["org/strong"])
    page.get_by_label("Checked only").check()
    expect(page.get_by_text("is on this board, but not in this view")).to_be_visible()
    page.go_back()
    expect(models).to_have_text(["org/strong"])

    # Request first, so that the worker runs while the rest goes on.
    hub.add("org/tiny", tiny_model_files())
    page.locator("#suite-tooltalk").click()
    expect(page.locator("#suite-tooltalk")).to_have_attribute("aria-current", "true")
    go("Request")
    expect(form(page, "request").get_by_label("tooltalk")).to_be_checked()
    page.goto(url + "?tab=request")
    for model, outcome in (("org/absent", "The model was not queued"), ("org/tiny", "Request received")):
        form(page, "request").get_by_label("Model", exact=True).fill(model)
        form(page, "request").get_by_role("button", name="Request evaluation").click()
        expect(form(page, "request").locator("#request-outcome h3")).to_have_text(outcome)
    expect(page.locator("#queue")).to_contain_text("org/tiny")

    # Upload a file that claims more than it earned.
    results = make_results("org/" + MARKUP) | {"summary": {"score": 1.0}}
    for record in results["records"][:3]:
        record["outputs"] = [MARKUP]
    (tmp_path / "results.json").write_text(json.dumps(results), encoding="utf-8")
    go("Upload")
    form(page, "upload").locator("#upload-form input[type=file]").set_input_files(tmp_path / "results.json")
    expect(form(page, "upload").locator("#upload-form .file-preview")).to_be_visible()
    form(page, "upload").get_by_role("button", name="Grade and publish").click()
    expect(form(page, "upload").locator("#upload-outcome")).to_contain_text(f"org/{MARKUP} scores 99.5%")
    expect(form(page, "upload").locator("#upload-outcome")).to_contain_text("claims a score of 100.0%")
    form(page, "upload").get_by_role("link", name="See it on the board").click()
    expect(page.locator("tr[data-target]")).to_contain_text("99.5")
    go("Upload")
    form(page, "upload").locator("#upload-form").get_by_label("Clear").click()
    expect(form(page, "upload").locator("#upload-outcome h3")).to_have_count(0)
    page.go_back()

    # Audit its failures, and reload one.
    page.locator("tr[data-target] .model a").click()
    page.locator("#reason-any-failure").click()
    expect(page.locator("#results tbody tr")).to_have_count(3)
    page.locator("#results tbody a").first.click()
    page.locator("#next-case").click()
    expect(page.locator("#previous-case")).to_be_visible()
    page.reload()
    expect(page.locator(".lead")).to_contain_text(results["records"][1]["case"])
    expect(page.locator("#verdict")).to_contain_text("Failed")
    expect(page.locator(".panel.output pre")).to_have_text(MARKUP)
    expect(page.locator(".panel.expected")).to_be_visible()
    expect(page.locator(".site img")).to_have_count(0)

    # The queue updates itself, and leads to the worker's row.
    go("Request")
    ended = page.locator("#queue .tag:is(.finished, .failed)")
    expect(ended).to_be_visible(timeout=300_000)
    assert ended.inner_text() == "finished", page.locator("#queue").text_content()
    page.locator("#queue").get_by_role("link", name="See the result").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("org/tiny")
    go("Browse")
    page.get_by_label("Checked only").check()
    expect(models).to_have_text(["org/tiny"])

    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    assert [address for address in requested if not address.startswith((url, "data:", "blob:"))] == []
    assert errors == []
