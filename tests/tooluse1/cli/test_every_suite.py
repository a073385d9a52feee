import json
import shlex
from pathlib import Path

import pytest

from tests.support.chat_server import error
from tooluse1 import suites
from tooluse1.api.evaluation import Evaluator
from tooluse1.core.errors import UnavailableError
from tooluse1.suites.tooluse1 import data
from tooluse1.suites.tooluse1.suite import ToolUse1


def small(name, play_options=()):
    whole = data.load()
    suite = ToolUse1(data.Corpus(whole.cases[:2], whole.digest, whole.version, whole.raw))
    suite.name, suite.play_options = name, play_options
    return suite


@pytest.fixture
def installed(monkeypatch):
    """Two cases stand in for each suite. Deleting one makes it unavailable."""
    found = {name: small(name, ("user_model",) if "acebench" in name else ()) for name in suites.NAMES}

    def load(name):
        if name not in found:
            raise UnavailableError("pack_missing", f"{name} is not fetched.")
        return found[name]

    monkeypatch.setattr(suites, "by_name", load)
    return found


@pytest.fixture
def loads(monkeypatch):
    opened, original = [], Evaluator._open_all
    monkeypatch.setattr(Evaluator, "_open_all", lambda *given: opened.append(1) or original(*given))
    return opened


@pytest.fixture
def run(cli, server, installed):
    return lambda *flags: cli("run", "--model", "m", "--base-url", server.url, "--suite", "all", *flags)


def test_one_load_gives_a_file_a_suite_and_one_submit_command(run, loads):
    done = run("--output", "my runs", "--user-model", "u")
    files = [str(Path("my runs") / f"m.{name}.json") for name in suites.NAMES]
    assert (done.status, len(loads)) == (0, 1)
    assert shlex.split(done.out.splitlines()[-1]) == ["tooluse1", "submit", *files, "--to", "ORG/NAME"]
    users = [json.loads(Path(file).read_bytes())["settings"].get("user_model") for file in files]
    assert users == ["u" if "acebench" in name else None for name in suites.NAMES]


def test_it_goes_on_past_an_unavailable_suite_and_resumes(run, installed, server):
    missing = installed.pop("acebench-en")
    first = run("--json", "--status-file", "status.json")
    assert (first.status, first.json["complete"]) == (1, False)
    assert first.json["suites"]["acebench-en"]["error"] == "pack_missing"
    assert json.loads(Path("status.json").read_bytes())["error"]["code"] == "pack_missing"
    assert "tooltalk" in first.json["submit"] and "acebench-en" not in first.json["submit"]

    installed["acebench-en"] = missing
    second = run("--json", "--resume")
    assert (second.status, second.json["complete"], len(server.bodies)) == (0, True, len(suites.NAMES) * 6)


def test_a_broken_suite_leaves_no_reply_for_the_next(run, server):
    server.answer = lambda body, number: error(401, "No key.") if number == 2 else "No."
    outcomes = run("--json").json["suites"]
    assert "error" in outcomes["tooluse1"]
    assert [outcomes[name]["total"] for name in suites.NAMES[1:]] == [6] * (len(suites.NAMES) - 1)


def test_a_model_that_cannot_load_is_tried_once(cli, installed, loads):
    done = cli("run", "--model", "m", "--backend", "openai", "--suite", "all")
    assert (done.status, len(loads)) == (2, 1)


def test_a_trial_offers_nothing_to_submit(run):
    done = run("--limit", 1)
    assert done.status == 0
    assert "Nothing to submit" in done.out and "tooluse1 submit" not in done.out


@pytest.mark.parametrize(
    "flags", [("--subset", "en"), ("--output", "one.json"), ("--protocol", "yaml"), ("--limit", 0)]
)
def test_flags_for_one_suite_are_refused(run, server, flags):
    refused = run(*flags)
    assert (refused.status, server.bodies) == (2, [])
    assert flags[0] in refused.err
