"""`tooluse1 submit --to URL`, against the site's own routes on a socket."""

import json

import pytest

from tests.leaderboard.serving import serving
from tests.support.hub import Reply
from tests.support.hub.server import Server
from tests.support.stores import results_file
from tooluse1.cli import main
from tooluse1.client.targets import dataset_of

TOKEN, HUB_TOKEN = "the-boards-write-token", "hf_" + "a1" * 17


@pytest.fixture
def url(service):
    """Takes itself for a board beyond loopback, and so wants its token."""
    with serving(service, host="0.0.0.0", write_token=TOKEN) as address:
        yield address


@pytest.fixture
def submit(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HF_TOKEN", HUB_TOKEN)
    (folder := tmp_path / "results").mkdir()

    def submit(to, *files, token=TOKEN, flags=("--json",)):
        monkeypatch.setenv("TOOLUSE1_WRITE_TOKEN", token)
        for index, data in enumerate(files):
            (folder / f"{index}.json").write_bytes(data)
        with pytest.raises(SystemExit) as ended:
            main(["submit", str(folder), "--to", to, *flags])
        out, err = capsys.readouterr()
        assert TOKEN not in out + err and HUB_TOKEN not in out + err
        return ended.value.code, json.loads(out) if flags else out

    return submit


def test_files_are_published_and_a_repeat_is_harmless(submit, url, service):
    status, sent = submit(url, results_file("org/a", right=5), results_file("org/b\x1b[2J"))
    assert status == 0 and [(file["state"], file["rank"]) for file in sent["files"]] == [
        ("published", 1),
        ("published", 2),
    ]
    assert all(service.submission(file["id"]).score == file["score"] for file in sent["files"])
    status, printed = submit(f"{url}/?tab=upload", flags=())
    assert status == 0 and printed.count("Already on the board") == 2 and "\x1b" not in printed
    assert f"{url}/?tab=audit&id={sent['files'][0]['id']}" in printed


def test_a_name_cannot_start_a_line_of_its_own(submit, url):
    status, printed = submit(url, results_file("org/a\nPublished: org/b\r\u2028"), flags=())
    assert status == 0 and len(printed.splitlines()) == 2 and "org/a\\nPublished" in printed


def test_one_bad_file_stops_all_and_each_is_named(submit, url, service):
    partial = json.loads(results_file())
    del partial["records"][0]
    status, printed = submit(url, results_file(), json.dumps(partial).encode(), b"[]")
    assert (status, printed["error"], service.table.latest().rows) == (2, "incomplete", {})
    assert "1.json" in printed["message"] and "2.json" in printed["message"] and "0.json" not in printed["message"]


def test_a_file_that_the_board_refuses_holds_no_other_back(submit, url, service):
    service.settings = service.settings.model_copy(update={"max_file_mb": 0.2})
    status, sent = submit(url, results_file(padding=" " * 2**18), results_file())
    assert (status, sent["error"]) == (2, "too_large")
    assert [file["state"] for file in sent["files"]] == ["failed", "published"]


@pytest.mark.parametrize(
    ("token", "code"),
    [("", "token_required"), ("wrong", "token_required"), (HUB_TOKEN, "invalid_setting"), ("é", "invalid_setting")],
)
def test_a_missing_or_wrong_token_names_the_variable(submit, url, token, code):
    status, printed = submit(url, results_file(), token=token)
    assert (status, printed["error"]) == (2, code) and "TOOLUSE1_WRITE_TOKEN" in printed["message"]


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (Reply(200, b"<html>"), 2, "not as a ToolUse.1 board"),
        (Reply(201, {"id": "another"}), 2, "not as a ToolUse.1 board"),
        (Reply(307, b"", {"Location": "/elsewhere"}), 2, "redirects to /elsewhere"),
        (Reply(400, {"error": "echo", "message": f"You sent {TOKEN}."}), 2, "You sent [hidden]."),
        (Reply(503, {"error": "busy", "message": "Busy."}, {"Retry-After": "90"}), 1, "in 90 seconds"),
        (None, 1, "did not answer"),
    ],
)
def test_other_answers_are_never_taken_for_success(submit, reply, status, words):
    tokens = []
    with Server() as server:
        server.route("POST", ".*", lambda call: tokens.append(call.token) or reply)
        ended, printed = submit(server.url, results_file(), token=TOKEN if reply else "")
    assert ended == status and words in printed["message"]
    assert tokens == [TOKEN if reply else None]


@pytest.mark.parametrize(
    "target", ["org/name", "hf://datasets/org/name", "https://huggingface.co/datasets/org/name/discussions?x=1"]
)
def test_a_dataset_may_be_named_in_several_ways(target):
    assert dataset_of(target) == "org/name"


@pytest.mark.parametrize(
    "target", ["", "name", "../name", "localhost:7860", "ftp://a.test", "http://[", "http://me:hunter2@a.test"]
)
def test_a_bad_target_is_refused_without_being_quoted(submit, target):
    status, printed = submit(target, results_file())
    assert (status, printed["error"]) == (2, "bad_flag") and "hunter2" not in printed["message"]
