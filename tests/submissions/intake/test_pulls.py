"""From `tooluse1 submit` to the answered pull request, through the real client and the stand-in Hub."""

import gzip
import json
from dataclasses import replace

import pytest
from huggingface_hub import constants
from markdown_it import MarkdownIt

from submissions.intake import admission
from submissions.intake.pull_requests import PullRequestIntake
from tests.support.hub import Pull, Reply
from tests.support.hub.space_routes import serve_discussions
from tests.support.stores import results_file, wait_for
from tooluse1.cli import main
from tooluse1.core.errors import UnavailableError

STORE = "hf://datasets/org/board"


class Board:
    def __init__(self, hub, open_service, monkeypatch, folder, capsys):
        self.hub, self.open_service, self.folder = hub, open_service, folder
        self.monkeypatch, self.capsys = monkeypatch, capsys
        self.tokens = {"operator": hub.add_user("operator", ["org"])} | {n: hub.add_user(n) for n in ("ann", "bob")}
        self.comments = serve_discussions(hub)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setenv("HF_TOKEN", self.tokens["operator"])
        self.restart()
        self.repo = hub.repo("org/board")

    def restart(self, **settings):
        self.service = self.open_service(store=STORE, **{"poll_seconds": 1e-6} | settings)
        self.tick = PullRequestIntake(self.service.settings, self.service.table).tick

    def submit(self, *files, user="ann", to="org/board"):
        """The exit status and the JSON of `tooluse1 submit`."""
        paths = [self.folder / f"{index}.json" for index in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        with self.monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setenv("HF_TOKEN", self.tokens.get(user, user))
            main(["submit", *map(str, paths), "--to", to, "--json"])
        printed = self.capsys.readouterr()
        assert self.tokens.get(user, user) not in printed.out + printed.err
        return ended.value.code, json.loads(printed.out)

    def open_by_hand(self, files, user="ann", status="open"):
        number = len(self.repo.pulls) + 1
        self.repo.commit(files, f"refs/pr/{number}", author=user)
        self.repo.pulls[number] = Pull(user, "By hand", status=status)
        return number

    @property
    def rows(self):
        return list(self.service.table.refresh().rows.values())

    @property
    def statuses(self):
        return [pull.status for pull in self.repo.pulls.values()]


@pytest.fixture
def board(hub, open_service, monkeypatch, tmp_path, capsys):
    return Board(hub, open_service, monkeypatch, tmp_path, capsys)


def test_files_go_in_one_pull_request_and_come_out_as_rows(board):
    files = results_file("org/a", right=9, summary={"score": 1.0}), results_file("org/b")
    status, sent = board.submit(files[0], gzip.compress(files[1]))
    assert (status, sent["pull_request"]) == (0, f"{board.hub.url}/datasets/org/board/discussions/1")
    assert board.submit(*files)[1]["pull_request"] == sent["pull_request"]
    assert board.statuses == ["open"] and not board.rows

    board.tick()
    assert {(row.id, row.score, row.submitter, row.trust) for row in board.rows} == {
        (file["id"], file["score"], "ann", "self-reported") for file in sent["files"]
    }
    assert board.statuses == ["closed"] and not [path for path in board.repo.files() if path.startswith("inbox")]
    (answer,) = board.comments[1]
    assert all(f"{file['score']:.1%}" in answer and file["id"] in answer for file in sent["files"])

    status, again = board.submit(*files)
    assert (status, again["pull_request"], [file["state"] for file in again["files"]]) == (0, None, ["held"] * 2)


def test_the_scheduler_answers_pull_requests(board):
    board.submit(results_file())
    board.restart(poll_seconds=0.2)
    board.service.start()
    wait_for(lambda: board.statuses == ["closed"])
    assert len(board.rows) == 1


def test_a_file_that_the_hub_keeps_in_lfs_is_read(board):
    board.hub.lfs_bytes = 10_000
    board.monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    board.submit(results_file())
    assert [path for method, path in board.hub.calls if method == "PUT"]
    board.tick()
    assert len(board.rows) == 1


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"user": "hf_" + "x" * 34}, "bad_token"),
        ({"to": "org/absent"}, "repo_not_found"),
        ({"to": "org/other"}, "not_a_board"),
        ({"to": "https://org-board.hf.space"}, "bad_flag"),
    ],
)
def test_submit_says_what_is_wrong(board, arguments, code):
    board.hub.add_repo("org/other")
    status, printed = board.submit(results_file(), **arguments)
    assert (status, printed["error"], board.statuses) == (2, code, [])


def test_submit_can_be_repeated_after_a_lost_reply(board):
    board.hub.fail_next("/commit/", "lost-502")
    assert board.submit(results_file())[0] == 1
    assert board.submit(results_file())[0] == 0
    assert board.statuses == ["open"]


def test_a_credential_never_leaves_the_machine(board):
    board.hub.calls.clear()
    status, printed = board.submit(results_file("org/good"), results_file(settings={"api_key": "s3cr3t-value"}))
    assert (status, printed["error"], board.hub.calls) == (2, "credential", [])
    assert "1.json" in printed["message"] and "s3cr3t" not in printed["message"]


def test_quotas_and_limits_are_the_uploads(board):
    board.restart(uploads_per_day=1, max_file_mb=0.2)
    board.service.submit(results_file("org/by-form"), "ann")
    board.open_by_hand({"inbox/a.json": results_file("org/a")})
    board.open_by_hand({"inbox/b.json": results_file("org/b"), "inbox/big.json": b" " * 2**18}, "bob")
    board.open_by_hand({"inbox/bomb.json.gz": gzip.compress(b" " * 2**22)}, "bob")
    board.open_by_hand({f"inbox/{number}.json": b"{}" for number in range(17)}, "bob")
    board.tick()
    assert {row.model for row in board.rows} == {"org/by-form", "org/b"}
    assert board.statuses == ["closed"] * 4
    for number, words in enumerate(("limit of 1 uploads", "209,715 bytes", "limit", "16 files"), 1):
        assert words in board.comments[number][0] and "Not published" in board.comments[number][0]
    assert not [path for _, path in board.hub.calls if path.endswith("big.json")]


def test_only_offers_of_results_are_touched(board):
    board.repo.commit({"inbox/merged-by-hand.json": results_file("org/merged")})
    board.open_by_hand({"README.md": b"A better card"})
    board.open_by_hand({"results/tooluse1/0.jsonl": b"{}"})
    board.open_by_hand({"inbox/a.json": results_file()}, status="draft")
    board.tick()
    assert (board.statuses, board.rows, dict(board.comments)) == (["open", "open", "draft"], [], {})

    board.repo.commit({"inbox/late.json": results_file("org/late")}, "refs/pr/1")
    board.tick()
    assert [row.model for row in board.rows] == ["org/late"]
    assert board.repo.files()["README.md"] != b"A better card"


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        ("/discussions", 500),
        ("/revision/refs", 429),
        ("/inbox/", 503),
        ("/inbox/", b"<html>A proxy's page</html>"),
        ("/commit/", 403),
        ("/status", 502),
        ("/status", "lost"),
    ],
)
def test_a_fault_of_ours_at_any_step_ends_in_one_row_and_one_answer(board, part, fault, caplog):
    board.open_by_hand({"inbox/a.json": results_file()})
    board.hub.fail_next(part, fault)
    board.tick()
    assert board.hub.injected == [fault]
    assert board.statuses == ["closed" if fault == "lost" else "open"]
    board.restart()
    board.tick()
    assert (len(board.rows), board.statuses, len(board.comments[1])) == (1, ["closed"], 1)
    assert board.comments[1][0].startswith("**Published.**")
    assert caplog.text and board.tokens["operator"] not in caplog.text


def test_neither_a_flood_nor_a_stuck_pull_request_holds_others_up(board, monkeypatch):
    def upload(table, settings, data, submitter, real=admission.upload):
        if submitter == "ann":
            raise UnavailableError("pack_unavailable", "A suite's data is missing.")
        return real(table, settings, data, submitter)

    monkeypatch.setattr(admission, "upload", upload)
    for _ in range(12):
        board.open_by_hand({"inbox/a.json": b"{}"})
    board.open_by_hand({"inbox/b.json": results_file()}, "bob")
    board.tick()
    assert board.statuses == ["open"] * 12 + ["closed"]


def test_a_file_added_during_grading_is_not_closed_on(board, monkeypatch):
    def upload(*arguments, real=admission.upload):
        monkeypatch.setattr(admission, "upload", real)
        board.repo.commit({"inbox/b.json": results_file("org/b")}, "refs/pr/1")
        return real(*arguments)

    board.open_by_hand({"inbox/a.json": results_file("org/a")})
    monkeypatch.setattr(admission, "upload", upload)
    board.tick()
    assert board.statuses == ["open"]
    board.tick()
    assert (len(board.rows), board.statuses) == (2, ["closed"])


def test_a_files_text_stays_text_in_the_answer(board):
    text = "` ``` <img src=x> [link](https://a.example) @bob $$x$$\n\n# Heading\r\n> `"
    secret = "hf_" + "a1" * 17
    board.open_by_hand(
        {
            "inbox/named.json": results_file(text),
            "inbox/`[x](y)` **@bob**.json": json.dumps({"format": text}).encode(),
            "inbox/leak.json": results_file(settings={"note": secret}),
        }
    )
    board.tick()
    (answer,) = board.comments[1]
    blocks = MarkdownIt().parse(answer)
    inline = [child for block in blocks for child in block.children or ()]
    assert {block.type for block in blocks} == {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert not any(mark in child.content for child in inline if child.type == "text" for mark in "@$#<[")
    assert sum("@bob" in child.content for child in inline) == 3
    assert secret not in answer and "revoke" in answer


def test_a_worker_that_runs_once_answers_what_waits(board):
    board.submit(results_file("org/a"))
    board.service.run_once()
    assert (board.statuses, len(board.rows)) == (["closed"], 1)


def test_a_hub_that_ignores_filters_and_gives_no_error_codes(board):
    answer, file = board.hub.answer, results_file("org/a")

    def terse(method, target, *rest):
        reply = answer(method, target.replace("status=open", "").replace("author=", "_="), *rest)
        return Reply(404) if "/tree/" in target and reply.status == 404 else reply

    board.hub.answer = terse
    board.submit(file, user="bob")
    board.repo.pulls[2] = replace(board.repo.pulls[1], author="ann", status="closed")
    assert board.submit(file)[1]["pull_request"].endswith("/3")
    board.tick()
    assert (board.statuses, len(board.rows)) == (["closed"] * 3, 1)
