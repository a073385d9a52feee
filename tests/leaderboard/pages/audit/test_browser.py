"""Each job in Chromium, as a visitor who may not write."""

import pytest
from playwright.sync_api import expect

from leaderboard.settings import SiteSettings
from submissions.service import Service
from tests.leaderboard.clients import free_port
from tests.support.evidence import CALL_CASE, HOSTILE, encoded, failing, graded, talk
from tests.support.stores import settings_in
from tests.tooluse1.suites.tooltalk.helpers import call, gold_turns, script
from tooluse1.report.page import render_report

pytestmark = pytest.mark.browser

MODEL = "org/" + HOSTILE
SHOWN = HOSTILE + "\ufffd"


def weak_in_xml():
    def fails(row, protocol):
        return row["id"] == CALL_CASE or (protocol == "xml" and row["category"] in ("translate", "get_weather"))

    return failing(fails, HOSTILE + "\ud800", MODEL)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    from leaderboard.web.site import launch

    service = Service.open(settings_in(tmp_path_factory.mktemp("site")))
    service.submit(encoded(weak_in_xml()))
    service.submit(encoded(failing(lambda row, _: row["id"] == CALL_CASE, model="org/better")))
    running = launch(service, SiteSettings(port=free_port()))
    yield service, running.local_url
    service.close()
    running.close(verbose=False)


@pytest.fixture
def visitor(page, site):
    """The board takes a request that came through a proxy for a stranger's. No page may ask another host."""
    requested, errors = [], []
    page.set_extra_http_headers({"X-Forwarded-For": "192.0.2.1"})
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert [address for address in requested if not address.startswith((site[1], "data:", "blob:"))] == []
    assert errors == []


def is_plain_and_fits_a_phone(page):
    expect(page.locator(".site img[src=x]")).to_have_count(0)
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 375")
    page.set_viewport_size({"width": 1280, "height": 720})


def test_improving_a_model(visitor, site):
    page = visitor
    page.goto(site[1] + "?tab=audit")
    page.get_by_role("link", name=MODEL).press("Enter")
    page.get_by_role("link", name="Loses 14 points in xml").press("Enter")
    expect(page.locator("#results tbody tr")).to_have_count(26)
    page.get_by_role("link", name="translate in xml: score 0.0").press("Enter")
    expect(page.locator("#results tbody tr")).to_have_count(13)
    expect(page.locator("#cases")).to_be_in_viewport()
    expect(page.locator("#cases")).to_be_focused()
    is_plain_and_fits_a_phone(page)
    page.locator("#results tbody a").first.click()
    expect(page.locator(".panel.output pre")).to_have_text(SHOWN)
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator("#results tbody tr")).to_have_count(13)
    page.get_by_role("link", name="Re-grade now").click()
    expect(page.locator("#regraded")).to_contain_text("Every stored figure and verdict agrees")
    page.get_by_text("Reproduce it on your own machine").press("Enter")
    expect(page.locator("#command-1")).to_contain_text(f"{site[1]}api/v1/submissions/")


def test_comparing_two(visitor, site):
    page = visitor
    page.goto(site[1] + "?tab=compare")
    page.get_by_role("link", name=MODEL).click()
    expect(page.locator("#results tbody tr")).to_have_count(1)
    page.get_by_role("link", name="org/better").click()
    expect(page.locator("#verdict")).to_contain_text("B is better than A, by more than noise")
    page.locator("#sources").get_by_role("link", name="translate").press("Enter")
    expect(page.locator(".differing")).to_have_count(13)
    page.reload()
    expect(page.locator(".differing")).to_have_count(13)
    expect(page.locator(".differing pre").first).to_have_text(SHOWN)
    is_plain_and_fits_a_phone(page)
    page.locator(".differing a").first.click()
    expect(page.locator("#verdict-A")).to_contain_text("Failed")
    expect(page.locator("#verdict-B")).to_contain_text("Passed")
    is_plain_and_fits_a_phone(page)


def test_checking_the_benchmark(visitor, site):
    page = visitor
    page.goto(site[1] + "?tab=cases")
    page.get_by_role("link", name="Nobody passes").press("Enter")
    expect(page.locator("#results tbody tr")).to_have_count(1)
    page.locator("#results tbody a").press("Enter")
    expect(page.locator("#by-reason")).to_contain_text("0 of 6 evaluations passed")
    page.get_by_role("link", name="Dispute this case").press("Enter")
    expect(page.locator("#dispute-text")).to_be_visible()
    is_plain_and_fits_a_phone(page)

    page.get_by_role("link", name="Try an output").press("Enter")
    box = page.get_by_label("The model's output")
    expect(box).to_be_focused()
    box.evaluate("(box, text) => (box.value = text + '\\ud800')", HOSTILE)
    page.get_by_role("button", name="Grade").press("Enter")
    expect(page.locator("#verdict")).to_contain_text("Failed: No call")
    expect(box).to_have_value(SHOWN)
    is_plain_and_fits_a_phone(page)
    box.fill(call("calculator", expression="579 + 348"))
    page.get_by_role("button", name="Grade").click()
    expect(page.locator("#verdict")).to_contain_text("Passed")
    page.get_by_role("link", name="A lasting link").click()
    page.wait_for_url("**model-1**")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("Passed")


def test_a_tooltalk_conversation_reads_as_one(visitor, site, tooltalk):
    page, case = visitor, "SendMessage-easy"
    turns = gold_turns(tooltalk, case)
    turns[-1] = [call("SendMessage", receiver="justinkool", message=HOSTILE)]
    row = site[0].submit(encoded(talk({case: script(turns)}))).row
    page.goto(f"{site[1]}?tab=audit&id={row.id}")
    page.get_by_role("link", name="Text matched only by similarity in 1 conversation").click()
    expect(page.locator("#results tbody tr")).to_have_count(1)
    is_plain_and_fits_a_phone(page)
    page.locator("#results tbody a").click()
    asked = [turn.user for turn in tooltalk.data.conversations[case].turns]
    expect(page.locator(".panel.user pre")).to_have_text(asked)
    expect(page.locator(".panel.output pre")).to_have_text(script(turns))
    pair = page.locator(".panel", has_text="matched only by similarity")
    expect(pair).to_contain_text(f"model: {HOSTILE} expected: Hello, how are you?")
    expect(page.locator(".differs").last).to_contain_text("≠ message")
    is_plain_and_fits_a_phone(page)

    page.get_by_role("link", name="Edit the output and grade it").click()
    page.get_by_label("The model's output 2").fill("I will not.")
    page.get_by_role("button", name="Grade").click()
    expect(page.locator("#verdict")).to_contain_text("Failed: Faulty planning")


def test_the_report_works_from_a_file_alone(page, tmp_path):
    path, requested, errors = tmp_path / "report.html", [], []
    path.write_text(render_report(graded(weak_in_xml())), encoding="utf-8")
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(path.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(MODEL)
    cases = page.locator(".case:not([hidden])")
    page.get_by_role("link", name="Loses 14 points in xml").press("Enter")
    expect(cases).to_have_count(26)
    page.get_by_role("link", name="translate in xml: score 0.0").press("Enter")
    expect(cases).to_have_count(13)
    cases.first.locator("summary").first.press("Enter")
    expect(cases.first.locator(".panel.output pre")).to_be_visible()
    expect(cases.first.locator(".panel.output pre")).to_have_text(SHOWN)
    is_plain_and_fits_a_phone(page)
    page.go_back()
    expect(cases).to_have_count(26)
    page.locator("select[name='tag.category']").select_option("get_weather")
    page.reload()
    expect(page.locator("#shown")).to_have_text("13 of 564 evaluations")
    for scheme, paper in (("dark", "rgb(16, 19, 22)"), ("light", "rgb(251, 251, 250)")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", paper)
    assert ({address.partition("#")[0] for address in requested}, errors) == ({path.as_uri()}, [])
