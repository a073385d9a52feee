import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.dialogue import Dialogue
from tests.support.paths import ROOT
from tests.support.results import make_results, results_bytes
from tooluse1 import __version__, suites
from tooluse1.core.suite import Check


def test_version(cli):
    assert cli("--version").out == f"tooluse1 {__version__}\n"


def test_grade_prints_the_summary_and_corrects_a_claim(cli):
    Path("f.json").write_text(json.dumps(make_results(wrong=0.25) | {"summary": {"score": 0.99}}), encoding="utf-8")
    finished = cli("grade", "f.json")
    assert finished.status == 0
    for words in ("Score 75.0%", "423 of 564", "protocol: xml", "lang: ru", "standard division", "claims a score"):
        assert words in finished.out


def test_grade_is_light_and_survives_an_ascii_pipe(tmp_path):
    (tmp_path / "f.json").write_bytes(results_bytes("[/red]модель\x1b[2J"))
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tooluse1", "grade", tmp_path / "f.json"],
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert finished.stdout.startswith(rb"[/red]\u043c")
    assert b"\x1b" not in finished.stdout
    imported = {line.rpartition(b"|")[2].strip() for line in finished.stderr.splitlines()}
    assert b"pydantic" in imported
    assert not imported & {b"torch", b"transformers", b"httpx", b"pandas", b"scipy", b"gradio"}


@pytest.mark.parametrize("path", ["absent.json", "."])
def test_an_error_is_one_json_value(cli, path):
    finished = cli("grade", path, "--json")
    assert (finished.status, finished.json["error"]) == (2, "unreadable_file")
    assert finished.json["message"] in finished.err


def test_a_whole_run_of_the_real_suite(cli, server):
    finished = cli("run", "--model", "m", "--backend", "openai", "--base-url", server.url, "--json")
    assert finished.status == 0
    assert finished.json.items() >= {"total": 564, "complete": True, "division": "standard"}.items()
    assert len(server.bodies) == 564


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--dtype", "float32"], "--dtype applies to --backend transformers"),
        (["--backend", "transformers"], "--base-url applies to --backend openai"),
        (["--no-tool-docs"], "does not apply to the suite tooluse1"),
        (["--user-model", "sim"], "does not apply to the suite tooluse1"),
        (["--suite", "nope"], "no suite 'nope'"),
        (["--subset", "nope"], "no subset 'nope'"),
        (["--protocol", "yaml"], "no protocol 'yaml'"),
        (["--limit", 0], "--limit must be"),
        (["--temperature", "nan"], "--temperature must be"),
        (["--timeout", 0], "--timeout must be"),
        (["--model", " "], "--model is empty"),
        (["--model-id", "/home/me/model"], "--model-id is published"),
        (["--extra-body", "{top_k: 1}"], "JSON object"),
        (["--extra-body", '{"messages": []}'], "may not set 'messages'"),
        (["--base-url", "not a url"], "not an http(s) URL"),
        (["--status-file", "."], "not a regular file"),
    ],
)
def test_bad_flags(cli, server, flags, words):
    finished = cli("run", "--model", "m", "--base-url", server.url, *flags)
    assert (finished.status, server.bodies) == (2, [])
    assert words in finished.err


@pytest.mark.parametrize(("actual", "status"), [(1.0, 0), (0.999, 1)])
def test_selftest_status(cli, monkeypatch, actual, status):
    monkeypatch.setattr(suites, "by_name", lambda name: Dialogue())
    monkeypatch.setattr(Dialogue, "selftest", lambda self: [Check("oracle", 1.0, actual)])
    assert (cli("selftest").status, cli("selftest", "--json").json["ok"]) == (status, not status)


@pytest.mark.parametrize(
    ("changed", "flags", "status"), [([], ["--check"], 0), (["a"], ["--check"], 1), (["a"], [], 0)]
)
def test_build_status(cli, monkeypatch, changed, flags, status):
    calls = []
    monkeypatch.setattr("tooluse1.suites.tooluse1.build.build", lambda check: calls.append(check) or changed)
    monkeypatch.setattr("tooluse1.calls.values.aliases.build.unavailable_reason", lambda: None)
    monkeypatch.setattr("tooluse1.calls.values.aliases.build.build", lambda check: calls.append(check) or [])
    assert (cli("build", *flags).status, calls) == (status, [bool(flags)] * 2)
