"""Choosing a model and sharing a result, in Chromium."""

import csv
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from leaderboard.settings import SiteSettings
from submissions.service import Service
from tests.leaderboard.clients import free_port
from tests.leaderboard.entries import HOSTILE, add, field
from tests.support.stores import settings_in

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The field in the standard division, and hostile names in the open one."""
    from leaderboard.web.site import launch

    service = Service.open(settings_in(tmp_path_factory.mktemp("served")))
    rows = field(service)
    for size, name in enumerate(HOSTILE, 1):
        rows[name] = add(service, name, settings={"thinking": True, "dtype": name}, parameters=size, license=name)
    site = launch(service, SiteSettings(port=free_port()))
    yield site.local_url, rows
    site.close(verbose=False)


@pytest.fixture
def url(served, page):
    """Fails the test on any script error, or any request to another host."""
    requested, errors = [], []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield served[0]
    assert [address for address in requested if not address.startswith((served[0], "data:", "blob:"))] == []
    assert errors == []


def downloaded(page):
    with page.expect_download() as download:
        page.locator("#download-csv").click()
    with Path(download.value.path()).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def choose(page, name, label):
    page.locator(f"[name='{name}']").select_option(label=label)
    expect(page.locator(f".choice.set [name='{name}']")).to_be_visible()


def test_the_best_open_model_under_3b_for_russian_that_rarely_calls_when_it_should_not(page, url, served):
    page.goto(url)
    models = page.locator("#ranking tbody .model > a")
    expect(models.first).to_have_text("org/large")
    expect(models.first).to_be_in_viewport()
    page.locator("#sort-spurious_calls").hover()
    expect(page.locator("#about-spurious_calls")).to_be_visible()
    page.set_viewport_size({"width": 1280, "height": 250})
    page.locator("#ranking .baseline").last.evaluate("row => row.scrollIntoView(false)")
    expect(page.locator("#sort-score")).to_be_in_viewport()
    page.set_viewport_size({"width": 1280, "height": 720})

    for name, label in (("size", "under 3B"), ("license", "open source"), ("spurious", "up to 5%")):
        choose(page, name, label)
    expect(models).to_have_text(["org/english", "org/careful"])
    page.locator("[name='tag.lang']").press("End")
    expect(models).to_have_text(["org/careful", "org/english"])
    expect(page.locator("[name='tag.lang']")).to_be_focused()
    expect(page.locator("#selection")).to_contain_text("222 of 564")
    assert [(row["model"], row["total"]) for row in downloaded(page)] == [
        ("org/careful", "222"),
        ("org/english", "222"),
    ]

    page.get_by_label("Plots").check()
    expect(page.locator("#plot-size .dot")).to_have_count(2)
    expect(page.locator("#plot-size .dot.edge")).to_contain_text("org/careful")
    expect(page.locator("#plot-spurious_calls .reference")).to_have_count(2)
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    page.go_back()
    expect(models.first).to_be_in_viewport()
    expect(page.locator("[name=size]")).to_be_hidden()

    page.get_by_label("Compare org/careful").press("Space")
    expect(page.locator("#picked")).to_contain_text("org/careful")
    page.get_by_label("Compare org/english").check()
    page.locator("#compare").click()
    expect(page).to_have_url(
        f"{url}?tab=compare&a={served[1]['careful'].id}&b={served[1]['english'].id}&at=top&tag.lang=ru"
    )
    expect(page.locator("#to-compare")).to_have_attribute("aria-current", "page")


def test_a_view_a_badge_and_a_model_card_entry_are_shared(page, url, served):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied(button):
        button.click()
        expect(button).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    page.goto(url + "?__theme=dark&__sign=secret")
    choose(page, "protocol", "xml")
    page.get_by_label("Search models").fill("eager")
    expect(page.locator("#ranking tbody .model > a")).to_have_text(["org/eager"])
    link = copied(page.locator("#copy-link"))
    assert link == f"{url}?q=eager&mode=prompted&division=standard&protocol=xml"
    page.reload()
    expect(page.locator("#ranking tbody .score b")).to_have_text(["68.1"])
    expect(page.locator("body.dark")).to_be_visible()

    # While the board does not answer, the view stays and says so; then it catches up by itself.
    page.route("**/_site/view*", lambda route: route.abort())
    page.locator("#ranking tbody .model > a").click()
    expect(page.locator("#site-offline")).to_be_visible()
    page.unroute("**/_site/view*")
    page.locator("#share summary").click()

    row = served[1]["eager"]
    expect(page.locator("#share svg")).to_contain_text("89.4% · replayed")
    markdown = copied(page.locator("[data-copy='#badge-markdown']"))
    assert markdown == f"[![ToolUse.1 score]({url}api/v1/submissions/{row.id}/badge.svg)]({url}?tab=audit&id={row.id})"
    [entry] = yaml.safe_load(copied(page.locator("[data-copy='#eval-results']")))
    assert (entry["value"], entry["source"]["url"]) == (89.4, f"{url}?tab=audit&id={row.id}")


def test_hostile_names_stay_plain_text(page, url, served):
    written = [name.replace("\x1b", "\\u001b").replace("\uffff", "\\uffff") for name in HOSTILE]
    markup = page.locator(".site :is(img, script, .katex), .site a[href^='http://127.0.0.1:1/']")

    page.goto(url + "?division=open")
    expect(page.locator("#ranking tbody .model > a")).to_have_text(written)
    expect(markup).to_have_count(0)
    assert [row["model"] for row in downloaded(page)] == [*written[:2], "'" + written[2], written[3]]

    page.get_by_label("Plots").check()
    expect(page.locator("#plot-size .dot.edge title")).to_contain_text(written[0][:70])
    expect(markup).to_have_count(0)

    page.locator("#plot-size .dot.edge circle").click()
    page.locator("#share summary").click()
    expect(page.locator("#share svg title")).to_contain_text(written[0])
    assert written[0] in yaml.safe_load(page.locator("#eval-results").text_content())[0]["notes"]
    expect(markup).to_have_count(0)

    page.goto(f"{url}api/v1/submissions/{served[1][HOSTILE[0]].id}/badge.svg")
    assert page.title().startswith(written[0])


def test_a_reader_keeps_their_filter_their_place_and_their_text(page, url, served):
    held = []
    page.goto(url)
    page.route("**/_site/view*lang=ru*", lambda route: held.append(route), times=1)
    with page.expect_request("**/_site/view*"):
        page.locator("[name='tag.lang']").select_option("ru")
    page.locator("#sort-model").click()
    held[0].continue_()
    expect(page.locator("[aria-sort]")).to_contain_text("Model")
    expect(page.locator("#selection")).to_contain_text("222 of 564")

    page.set_viewport_size({"width": 700, "height": 300})
    page.locator("#ranking .baseline").last.evaluate("row => row.scrollIntoView(false)")
    page.locator("#ranking").evaluate("box => box.scrollTo(300, 0)")
    page.locator("#sort-model").click(trial=True)  # In view, and under no other heading.
    assert page.locator("#ranking").bounding_box()["y"] < 0

    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{url}?tab=audit&id={served[1]['eager'].id}&reason=any-pass")
    expect(page.locator("#cases")).to_be_in_viewport()
    page.locator("#next-page").press("Enter")
    expect(page.locator(".pager")).to_contain_text("51–100")
    assert page.evaluate("document.activeElement.id") == "results"
    line = page.locator("#results tbody a").nth(40)
    for back in (page.go_back, page.get_by_role("link", name="Back to the list").click):
        line.click()
        expect(page.locator("#verdict")).to_be_visible()
        back()
        expect(line).to_be_focused()
        expect(line).to_be_in_viewport()

    text = "Not a call & no #link. " * 200
    page.goto(f"{url}?tab=grade")
    page.locator("#model-1").fill(text)
    page.locator("#grade").click()
    expect(page.locator("#verdict")).to_be_visible()
    page.get_by_role("link", name="About this case").click()
    expect(page.locator("#posed")).to_be_visible()
    for again in (page.go_back, page.reload):
        again()
        expect(page.locator("#verdict")).to_be_visible()
        expect(page.locator("#model-1")).to_have_value(text)
