"""A new board whose bundled results include ToolTalk's."""

import time
from types import SimpleNamespace

import pytest

from benchmarks import grading_files
from submissions.intake import admission, seeding
from submissions.service import Service
from submissions.store import layout
from tests.leaderboard.clients import client_for
from tests.support.hub.models import StandInHub
from tests.support.stores import results_file, settings_in
from tooluse1 import suites
from tooluse1.core.errors import UnavailableError
from tooluse1.suites.tooltalk.suite import ToolTalk


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def machine(suite, tmp_path, monkeypatch):
    """What it `lacks` can be changed while a board runs. `asked` lists each time that it was needed."""
    machine = SimpleNamespace(lacks=None, asked=[])

    def need(what):
        machine.asked.append(what)
        if machine.lacks == what:
            raise UnavailableError("unavailable", f"There is no {what}.")

    def load(name=suites.DEFAULT, real=suites.by_name):
        return (need("pack") or tooltalk) if name == "tooltalk" else real(name)

    tooltalk = ToolTalk(lambda predicted, expected: need("model") or 0.95)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/a.json").write_bytes(grading_files.tooltalk(suite, ", please", one_in=20))
    (tmp_path / "results/b.json").write_bytes(results_file("org/b"))
    monkeypatch.setattr(admission, "data_dir", lambda: tmp_path)
    monkeypatch.setattr(suites, "by_name", load)
    monkeypatch.setattr(seeding, "FIRST_PAUSE_SECONDS", 0.02)
    monkeypatch.setattr(seeding, "LONGEST_PAUSE_SECONDS", 0.2)
    return machine


@pytest.fixture
def open_service(tmp_path):
    opened = []
    with StandInHub() as hub:
        settings = settings_in(tmp_path, seed_results=True, hub_endpoint=hub.url)
        yield lambda: opened.append(Service.open(settings)) or opened[-1]
        for service in opened:
            service.close()


def seeded(service):
    return service.table.store.read(layout.SEEDING) is None


@pytest.mark.parametrize("lacks", ["pack", "model"])
def test_the_board_opens_without_it_and_adds_it_when_it_can(machine, open_service, lacks):
    machine.lacks = lacks
    service = open_service()
    assert machine.asked == []
    service.start()
    until(lambda: machine.asked.count(lacks) >= 2)
    assert "org/b" in client_for(service).get("/_site/view").text
    assert [row.suite for row in service.table.latest().rows.values()] == ["tooluse1"]
    machine.lacks = None
    until(lambda: seeded(service))
    assert [entry.row.score for entry in service.board("tooltalk").ranked()] == [1]


def test_the_next_start_adds_it_and_later_ones_do_without_the_pack(machine, open_service):
    open_service().close()
    service = open_service()
    service.start()
    until(lambda: seeded(service))
    service.close()
    assert len(service.table.latest().rows) == 2

    machine.lacks, machine.asked = "pack", []
    client = client_for(open_service())
    assert "org/b" in client.get("/_site/view").text
    assert machine.asked == []
    for tab in ("audit", "compare", "cases", "upload", "request", "about"):
        page = client.get("/_site/view", params={"tab": tab})
        assert page.status_code == 200 and "There is no pack" not in page.text, tab
