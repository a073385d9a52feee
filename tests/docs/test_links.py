import pytest

from submissions.settings import Settings, variable
from tests.docs.manual import PAGES, ROOT, anchors, links


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(ROOT / "README.md"))


def test_every_setting_is_in_the_manual():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in map(variable, Settings.model_fields) if name not in text] == []
