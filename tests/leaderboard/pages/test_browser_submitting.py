"""Submitting as a visitor does it, in Chromium: on one's own machine, and on a Space inside the Hub's frame."""

import json
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from leaderboard.settings import SiteSettings
from submissions.service import Service
from submissions.store.records import JobFailure
from tests.leaderboard.auth.provider import Provider
from tests.leaderboard.clients import form, free_port
from tests.support.hub.models import fake_model_files
from tests.support.stores import results_file
from tooluse1.cli import main

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1"> **b** [a](//a.test) $$x$$ ${7*7} {{value}} =1+1 ../../x'


@contextmanager
def serving(service, settings):
    from leaderboard.web.site import launch

    site = launch(service, settings)
    try:
        yield site.local_url
    finally:
        site.close(verbose=False)
        service.close()


def choose(page, **files):
    chosen = [{"name": f"{name}.json", "mimeType": "application/json", "buffer": data} for name, data in files.items()]
    form(page, "upload").locator("#upload-form input[type=file]").first.set_input_files(chosen)


def request(page, model):
    form(page, "request").get_by_label("Model", exact=True).fill(model)
    form(page, "request").get_by_role("button", name="Request evaluation").click()


def test_files_are_checked_then_published_and_a_request_leads_to_its_place(page, service, hub, tmp_path, monkeypatch):
    with serving(service, SiteSettings(port=free_port())) as url:
        page.goto(f"{url}?tab=upload")
        page.locator("#command-tooltalk").click()
        expect(page.locator("#run-local")).to_contain_text("run --suite tooltalk --model")

        choose(page, good=results_file(MARKUP, right=9), broken=json.dumps({"format": MARKUP}).encode())
        check, outcome = form(page, "upload").locator("#upload-check"), form(page, "upload").locator("#upload-outcome")
        expect(check.locator("h3")).to_have_text(["Checked, and not yet published", "broken.json cannot be published"])
        expect(check).to_contain_text(f"{MARKUP} scores")
        assert not service.table.latest().rows
        form(page, "upload").get_by_role("button", name="Grade and publish").click()
        expect(outcome.locator("h3")).to_have_text(["Published", "broken.json was not published"])
        expect(outcome).to_contain_text(f"{MARKUP} scores")
        expect(outcome).to_contain_text(MARKUP[:60], use_inner_text=True)
        expect(check).to_be_hidden()
        expect(form(page, "upload").locator(".site :is(img, .katex, a[href*='a.test'])")).to_have_count(0)

        # The command on the page works as it stands.
        (tmp_path / "results/all").mkdir(parents=True)
        (tmp_path / "results/all/one.json").write_bytes(results_file("org/by-command"))
        monkeypatch.chdir(tmp_path)
        with pytest.raises(SystemExit, match="0"):
            main(page.locator("#run-all").inner_text().splitlines()[1].split()[3:])
        form(page, "upload").get_by_role("link", name="See it on the board").click()
        expect(page.locator("tr[data-target]")).to_contain_text(MARKUP[:60])
        expect(page.locator("#ranking")).to_contain_text("org/by-command")

        for name in ("failed", "first", "second"):
            hub.add(f"org/{name}", fake_model_files())
        failure = JobFailure(code="x", reason=f"Reason {MARKUP}", next_step=f"Next {MARKUP}", log_tail=f"Log {MARKUP}")
        failed = service.request("org/failed").request.replace(state="failed", failure=failure, submitter=MARKUP)
        service.table.update("Fail a request", lambda edit: edit.put(failed))
        service.request("org/first")
        page.locator("#to-request").click()
        expect(page.locator("#outlook")).to_contain_text("No worker is alive")
        request(page, MARKUP)
        expect(form(page, "request").locator("#request-outcome h3")).to_have_text("The model was not queued")
        request(page, "org/second")
        expect(form(page, "request").locator("#request-outcome")).to_contain_text("Position 2")
        form(page, "request").get_by_role("link", name="Follow it in the queue").click()
        page.get_by_text("End of the log").click()
        for label in ("Reason", "Next", "Log"):
            expect(page.locator("#queue").get_by_text(f"{label} {MARKUP}")).to_be_visible()
        expect(page.locator(".site :is(img, .katex, a[href*='a.test'])")).to_have_count(0)
        page.reload()
        expect(page.locator("tr[data-target]")).to_contain_text("org/second")
        expect(page.locator("tr[data-target]")).to_contain_text("Position 2")
        page.set_viewport_size({"width": 375, "height": 700})
        page.wait_for_function("document.documentElement.scrollWidth <= 375")


def test_signing_in_works_inside_the_hubs_frame(page, settings, hub, monkeypatch):
    service = Service.open(settings.model_copy(update={"store": "hf://datasets/org/signed-in"}))
    port = free_port()
    hub.add("org/asked", fake_model_files())
    with Provider() as provider:
        environment = provider.environment(f"127.0.0.1:{port}") | {"GRADIO_SERVER_PORT": str(port)}
        for name, value in {"SYSTEM": "spaces", "SPACE_ID": environment["SPACE_ID"]}.items():
            monkeypatch.setenv(name, value)
        with serving(service, SiteSettings.from_env(environment)) as url:
            page.goto(f"{provider.url}/frame?{urlencode({'src': f'{url}?tab=upload'})}")
            frame = page.frame_locator("iframe")
            expect(frame.locator("#run-all")).to_contain_text("submit results/all --to org/signed-in")
            expect(frame.locator("#upload-frame")).to_be_hidden()
            with page.context.expect_page(timeout=60_000) as opened:
                frame.get_by_role("link", name="Sign in with Hugging Face").click()
            expect(opened.value.locator(".account")).to_contain_text("ann")
            opened.value.close()
            expect(frame.locator(".account")).to_contain_text("ann")

            page.reload()
            expect(form(frame, "upload").locator("#upload-form")).to_be_visible()
            choose(frame, results=results_file())
            expect(form(frame, "upload").locator("#upload-check h3")).to_be_visible()
            form(frame, "upload").get_by_role("button", name="Grade and publish").click()
            expect(form(frame, "upload").locator("#upload-outcome h3")).to_have_text("Published")
            frame.locator("#to-request").click()
            request(frame, "org/asked")
            expect(frame.locator("#queue")).to_contain_text("by ann")
            assert [row.submitter for row in service.table.refresh().rows.values()] == ["ann"]

            frame.get_by_role("button", name="Sign out").click()
            expect(frame.get_by_role("link", name="Sign in with Hugging Face")).to_be_visible()
            expect(frame.locator("#request-frame")).to_be_hidden()


def test_a_form_that_loses_its_access_says_so_and_keeps_what_was_typed(page, service, hub):
    token = "the-token-for-writers"
    hub.add("org/kept", fake_model_files())

    def unlock():
        page.get_by_label("token").fill(token)
        page.get_by_role("button", name="Unlock").click()

    with serving(service, SiteSettings(port=free_port(), write_token=token)) as url:
        page.goto(f"{url}?tab=request")
        unlock()
        expect(form(page, "request").get_by_label("Model", exact=True)).to_be_visible()
        page.context.clear_cookies()
        request(page, "org/kept")
        expect(page.locator("#request-frame")).to_be_hidden()
        unlock()
        form(page, "request").get_by_role("button", name="Request evaluation").click()
        expect(page.locator("#queue")).to_contain_text("org/kept")
