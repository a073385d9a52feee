import gzip
import json

import pytest

from submissions.intake import admission
from submissions.trust.standings import build_board
from tests.support.stores import results_file
from tooluse1 import suites
from tooluse1.core.errors import InputError, UnavailableError


def test_the_score_is_the_servers_and_no_field_raises_trust(service):
    honest = service.submit(results_file("org/a")).row
    claims = {"trust": "evaluated", "submitter": "operator", "license": "mit", "parameters": 1}
    row = service.submit(results_file("org/b", right=5, summary={"score": 1.0}, **claims)).row
    assert (row.passed, row.score, row.claimed_score) == (honest.passed + 5, (honest.passed + 5) / 564, 1.0)
    assert (row.trust, row.submitter, row.license, row.parameters) == ("self-reported", "(local)", None, None)
    assert row.protocol_scores["json"] == pytest.approx(row.protocol_scores["xml"] + 5 / 188)


def test_repeating_an_upload_is_harmless_and_other_processes_see_it(service, open_service):
    other = open_service()
    first, again = service.submit(gzip.compress(data := results_file())), other.submit(data, "someone")
    assert (first.created, again.created, again.row) == (True, False, first.row)
    assert other.raw(first.row.id) == data


@pytest.mark.parametrize("protocols", [None, ["xml"]])
def test_reason_characters_and_case_views_match_the_verdicts(service, protocols):
    row = service.submit(results_file(right=9, protocols=protocols)).row
    verdicts = service.graded(row.id).verdicts
    assert row.reason_codes(suites.load()) == {unit: verdict.reason for unit, verdict in verdicts.items()}
    view = service.case(row.id, list(verdicts)[-1].case)
    assert view.verdict == verdicts[view.unit]
    assert "No." in [panel.text for panel in view.panels]


def test_refusals_store_nothing(open_service, root):
    service, file = open_service(max_output_kb=1), json.loads(results_file())
    long = [file["records"][0] | {"outputs": ["x" * 1025]}, *file["records"][1:]]
    for code, data in {
        "incomplete": results_file(records=file["records"][1:]),
        "credential": results_file(settings={"api_key": "hunter2hunter2"}),
        "wrong_digest": results_file(suite={"name": "tooluse1", "digest": "sha256:0"}),
        "unknown_suite": results_file(suite={"name": "../x", "digest": "sha256:0"}),
        "invalid_results": results_file("m" * 300),
        "too_large": results_file(records=long),
    }.items():
        with pytest.raises(InputError) as caught:
            service.submit(data)
        assert caught.value.code == code
    assert not (root / "raw").exists()


@pytest.mark.parametrize("overrides", [["x" * 300], [""] * 300])
def test_a_file_cannot_make_its_row_large(service, overrides):
    with pytest.raises(InputError, match="decoding_overrides is longer"):
        service.submit(results_file(settings={"decoding_overrides": overrides}))


def test_the_quota_counts_new_files_per_user_and_spares_loopback(open_service):
    service = open_service(uploads_per_day=1)
    service.submit(results_file("org/a"), "ann")
    assert not service.submit(results_file("org/a"), "ann").created
    with pytest.raises(InputError, match="limit of 1 uploads"):
        service.submit(results_file("org/b"), "ann")
    assert service.submit(results_file("org/b"), "bo").created
    assert all(service.submit(results_file(name)).created for name in ("org/c", "org/d"))


def test_divisions_and_withdrawal(service):
    standard = service.submit(results_file()).row
    thinking = service.submit(results_file(settings={"thinking": True})).row
    partial = service.submit(results_file(protocols=["json"])).row
    board = service.board()
    assert service.board() is board
    assert [[p.row for p in board.ranked(d)] for d in ("standard", "open")] == [[standard], [thinking]]
    assert (board.unranked, thinking.settings["departures"]) == ((partial,), ["thinking"])
    withdrawn = admission.withdraw(service.table, standard.id, "Wrong name")
    assert (service.board().ranked(), service.board().withdrawn) == ([], (withdrawn,))
    assert service.submit(results_file()).row.withdrawn == "Wrong name"


def test_an_unavailable_suite_leaves_the_others_working(service, monkeypatch):
    real = suites.by_name

    def load(name="tooluse1"):
        if name != "tooluse1":
            raise UnavailableError("no_pack", "No pack.")
        return real(name)

    monkeypatch.setattr(suites, "by_name", load)
    service.submit(results_file())
    assert service.suites() == dict.fromkeys(suites.NAMES, "No pack.") | {"tooluse1": None}
    assert len(service.board().ranked()) == 1


@pytest.fixture
def board_of(service):
    template = service.submit(results_file()).row

    def build(*changes):
        rows = [template.replace(id=str(n), submitted_at=n, **change) for n, change in enumerate(changes)]
        return build_board(rows, template.digest)

    return build


@pytest.mark.parametrize(
    ("rows", "standing"),
    [
        ([{"score": 0.9}, {"score": 0.1, "model": "ORG/Model"}], "1"),
        ([{"submitter": "ann"}, {"submitter": "bo"}], "01"),
        ([{"score": 0.9}, {"trust": "evaluated", "score": 0.1}, {"trust": "evaluated", "score": 0.8}], "1"),
        ([{"trust": "replayed"}, {"trust": "evaluated"}], "1"),
        ([{"trust": "replayed"}, {"trust": "replayed"}, {}], "0"),
        ([{"trust": "evaluated"}, {"dtype": "float16"}, {"revision": "b"}, {"tool_mode": "native"}], "0123"),
        ([{}, {"trust": "disputed"}, {"withdrawn": "why"}, {"digest": "sha256:0"}, {"division": None}], "0"),
    ],
)
def test_which_row_stands_for_an_entry(board_of, rows, standing):
    assert "".join(place.row.id for place in board_of(*rows).ranked()) == standing


def test_ties_share_a_rank_and_checked_rows_rank_among_themselves(board_of):
    scores = [(0.2, "evaluated"), (0.5, "self-reported"), (0.9, "self-reported"), (0.5, "replayed")]
    board = board_of(*({"model": str(n), "score": s, "trust": t} for n, (s, t) in enumerate(scores)))
    assert [(p.rank, p.row.id) for p in board.ranked()] == [(1, "2"), (2, "1"), (2, "3"), (4, "0")]
    assert [(p.rank, p.row.id) for p in board.ranked(checked_only=True)] == [(1, "3"), (2, "0")]
