import json
import signal
import sys

import pytest

from submissions.__main__ import main
from tests.support.stores import results_file


@pytest.fixture
def command(root, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    for name, value in {"STORE": root, "WORK_DIR": tmp_path / "work", "SEED_RESULTS": 0, "EXECUTOR": "local"}.items():
        monkeypatch.setenv(f"TOOLUSE1_{name}", str(value))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["submissions", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def row(service):
    return service.submit(results_file(right=2)).row


def test_audit_passes_a_sound_store_and_a_raw_file_with_no_row(command, row, root):
    (root / f"raw/tooluse1/{row.id[:2]}/{row.id[:2]}00000000000000.json").write_bytes(b"never acknowledged")
    assert command("audit") == (0, "Submissions audited: 1. Problems: none.\n")


@pytest.mark.parametrize(
    "change",
    [
        {"score": 0.99},
        {"model": "org/famous"},
        {"reasons": "x"},
        {"metrics": "{}"},
        {"trust": "evaluated"},
        {"division": "open"},
    ],
)
def test_audit_finds_an_edited_column(command, row, root, change):
    shard = root / f"results/tooluse1/{row.id[0]}.jsonl"
    shard.write_text(json.dumps(json.loads(shard.read_bytes()) | change), encoding="utf-8")
    status, output = command("audit")
    assert status == 1
    assert f"{row.id}: {next(iter(change))} " in output


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ("raw/*/*/*", "does not match its hash"),
        ("corpora/*", "does not match its digest"),
        ("results/*/*", "not a valid record"),
        ("README.md", "`datasets`"),
    ],
)
def test_audit_finds_a_damaged_file(command, row, root, files, said):
    path = next(root.glob(files))
    path.write_bytes(path.read_bytes()[5:])
    status, output = command("audit")
    assert status == 1
    assert said in output


def test_audit_does_not_invent_a_store(command, root):
    assert command("audit")[0] == 2
    assert not root.exists()


def test_withdraw_and_retry(command, service, row):
    assert command("withdraw", row.id, "--reason", " ")[0] == 2
    assert command("withdraw", row.id, "--reason", "[b]Wrong[/b] name")[0] == 0
    assert service.submission(row.id).history[-1].note == "[b]Wrong[/b] name"
    assert command("retry", "nope") == (2, "Error: There is no request 'nope'. Check the id.\n")


def test_worker_once_with_nothing_to_do(command):
    assert command("worker", "--once") == (0, "No request is ready to run.\n")
