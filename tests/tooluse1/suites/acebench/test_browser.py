"""A complete scripted run, uploaded and audited in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from leaderboard.settings import SiteSettings
from submissions.service import Service
from submissions.settings import Settings
from tests.leaderboard.clients import form, free_port
from tests.support.hub.models import StandInHub
from tests.tooluse1.suites.acebench import scripted

pytestmark = pytest.mark.browser


@pytest.fixture
def url(tmp_path):
    from leaderboard.web.site import launch

    with StandInHub() as hub:
        folders = {"store": str(tmp_path / "store"), "work_dir": tmp_path / "work"}
        service = Service.open(Settings(**folders, seed_results=False, executor="none", hub_endpoint=hub.url))
        site = launch(service, SiteSettings(port=free_port()))
        yield site.local_url
        service.close()
        site.close(verbose=False)


def test_upload_and_audit(english, reference, page, url, tmp_path):
    records = scripted.records(reference, "en")
    lenient = records["normal_atom_bool_0"]["outputs"]
    lenient[0] = lenient[0].replace("True", "False")
    (tmp_path / "results.json").write_text(json.dumps(scripted.results(english, records)), encoding="utf-8")

    page.goto(url)
    page.get_by_role("navigation", name="Pages").get_by_role("link", name="Upload").click()
    form(page, "upload").locator("#upload-form input[type=file]").set_input_files(tmp_path / "results.json")
    expect(form(page, "upload").locator("#upload-form .file-preview")).to_be_visible()
    form(page, "upload").get_by_role("button", name="Grade and publish").click()
    expect(form(page, "upload").locator("#upload-outcome")).to_contain_text("org/scripted scores 97.4%")
    form(page, "upload").get_by_role("link", name="See it on the board").click()
    expect(page.locator("tr[data-target]")).to_contain_text("scripted-user")

    page.locator("tr[data-target] .model a").click()
    expect(page.locator("#reason-any-failure")).to_be_visible()
    audit = page.url
    page.goto(f"{audit}&case=agent_multi_turn_0")
    expect(page.locator("#verdict")).to_contain_text("Passed")
    rollout = records["agent_multi_turn_0"]
    expect(page.locator(".panel.assistant pre")).to_have_text(rollout["outputs"])
    expect(page.locator(".panel.user pre")).to_have_text(rollout["user_outputs"])
    expect(page.locator(".panel.tool pre").last).to_contain_text("Message successfully sent")

    page.goto(f"{audit}&reason=official_only")
    expect(page.locator("#results tbody tr")).to_have_count(1)
    page.locator("#results tbody a").click()
    expect(page.locator("#verdict")).to_contain_text("include_vegetarian_options=False, expected True")
