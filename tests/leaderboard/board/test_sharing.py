"""Badges and model-card entries say no more than the board does."""

from xml.etree import ElementTree

import pytest
import yaml
from huggingface_hub import parse_eval_result_entries

from leaderboard.board import sharing
from submissions.intake import admission
from tests.leaderboard.clients import assert_error
from tests.leaderboard.entries import HOSTILE, add, change


def badge(client, row):
    response = client.get(f"/api/v1/submissions/{row.id}/badge.svg")
    assert response.headers["content-type"] == "image/svg+xml"
    return ElementTree.fromstring(response.content)


def message(client, row):
    return badge(client, row)[-1].text


def entry(client, row, **headers):
    response = client.get(f"/api/v1/submissions/{row.id}/eval-results.yaml", headers=headers)
    [found] = parse_eval_result_entries(yaml.safe_load(response.text))
    return found


def test_a_badge_follows_its_row(client, service):
    row = add(service, "org/a", lambda case, protocol: protocol == "xml")
    assert message(client, row) == "66.7% · self-reported"
    row = change(service, row, trust="replayed", fresh={"marked": True, "score": 0.4})
    assert message(client, row) == "66.7% · replayed · fresh cases 40.0%"
    assert message(client, add(service, "org/a")) == "100.0% · self-reported · superseded"
    assert message(client, add(service, "org/b", settings={"thinking": True})).endswith("open division")
    assert message(client, add(service, "org/c", settings={"protocols": ["json"]})).endswith("unranked")
    assert message(client, add(service, "org/d", digest="sha256:00", suite_version="0.9")).endswith("suite version 0.9")


def test_a_disputed_or_withdrawn_row_shares_no_score(client, service):
    disputed, withdrawn = add(service, "org/a", trust="disputed"), add(service, "org/b", trust="evaluated")
    admission.withdraw(service.table, withdrawn.id, "A wrong template.")
    for row, state in ((disputed, "disputed"), (withdrawn, "withdrawn")):
        assert message(client, row) == state and "%" not in "".join(badge(client, row).itertext())
        assert_error(client.get(f"/api/v1/submissions/{row.id}/eval-results.yaml"), 400, "no_score")
    assert_error(client.get("/api/v1/submissions/0123456789abcdef/badge.svg"), 404, "not_found")


def test_the_hubs_own_parser_reads_the_model_card_entry(client, service, monkeypatch):
    row = add(service, "org/a", lambda case, protocol: protocol == "xml")
    found = entry(client, row)
    assert (found.dataset_id, found.task_id, found.value) == ("ORG/NAME", "tooluse1", 66.7)
    assert found.source_url == f"http://127.0.0.1:7860/?tab=audit&id={row.id}" and "self-reported" in found.notes
    assert entry(client, row, **{"x-forwarded-host": "a) [b"}).source_url.startswith("http://localhost/")

    monkeypatch.setenv("SPACE_HOST", "org-board.hf.space,board.example")
    monkeypatch.setattr(service, "settings", service.settings.model_copy(update={"store": "hf://datasets/org/results"}))
    found = entry(client, row)
    assert found.dataset_id == "org/results" and found.source_url.startswith("https://org-board.hf.space/?")


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_stays_text_in_what_is_shared(client, service, name):
    row = add(service, name, settings={"dtype": name}, revision=name, user_model=name)
    drawn = badge(client, row)
    assert [element.tag.split("}")[1] for element in drawn.iter()] == ["svg", "title", "rect", "path", "text", "text"]
    assert drawn[0].text.startswith(name[:11])
    assert name[:11] in entry(client, row).notes
    assert name[:7] not in sharing.share(service, row, "/").markdown
