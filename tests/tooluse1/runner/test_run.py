import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.chat_server import HANG, completion, error
from tests.support.dialogue import TOOLS, Dialogue, counting
from tests.support.paths import ROOT
from tooluse1 import suites
from tooluse1.core.backend import Reply
from tooluse1.runner.output import claimed

FIXTURES = Path(__file__).with_name("fixtures")
OUTPUT, CHECKPOINT = Path("out.json"), Path("out.json.checkpoint")


@pytest.fixture
def run(cli, server, monkeypatch):
    monkeypatch.setattr(suites, "by_name", lambda name: Dialogue())
    server.answer = counting
    return lambda *more: cli("run", "--model", "org/m", "--base-url", server.url, "--output", OUTPUT, *more)


def written():
    return json.loads(OUTPUT.read_text(encoding="utf-8"))


def refusing(case, then=counting):
    """Answers everything but the second turn of `case`."""

    def answer(body, number):
        first, *rest = body["messages"]
        return error(400, "Filtered") if first["content"] == case and rest else then(body, number)

    return answer


def test_a_run_leaves_one_file_that_regrades_to_its_summary(run, cli, server):
    finished = run("--json", "--status-file", "status.json")
    file = written()
    assert (finished.status, finished.json) == (0, file["summary"] | {"output": "out.json"})
    assert cli("grade", OUTPUT, "--json").json == file["summary"]
    assert (file["summary"]["score"], file["summary"]["division"]) == (1.0, "standard")
    lines = OUTPUT.read_text(encoding="utf-8").splitlines()
    assert [json.loads(line.rstrip(",")) for line in lines[-6:-2]] == file["records"]
    assert json.loads(Path("status.json").read_bytes()) == {"done": 4, "total": 4, "error": None}
    assert sorted(path.name for path in Path().iterdir()) == ["out.json", "status.json"]
    assert "Nobody plays the user." in finished.err


def test_the_simulated_user_has_its_own_key_and_decoding(run, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "model-key")
    monkeypatch.setenv("TOOLUSE1_USER_API_KEY", "user-key")
    run("--user-model", "sim", "--user-base-url", server.url, "--max-new-tokens", 99, "--temperature", 1)
    seen = {
        (body["model"], headers["Authorization"], body["max_tokens"], body["temperature"])
        for body, headers in zip(server.bodies, server.headers, strict=True)
    }
    assert seen == {("org/m", "Bearer model-key", 99, 1), ("sim", "Bearer user-key", 32, 0)}
    file = written()
    assert (file["settings"]["user_model"], file["records"][0]["user_outputs"]) == ("sim", ["2", "4"])


def test_play_flags_reach_the_episode_and_the_file(run, server):
    run("--native-tools", "--no-tool-docs", "--max-dialog-turns", 7)
    assert server.bodies[0]["tools"] == TOOLS
    assert written()["settings"].items() >= {"native_tools": True, "tool_docs": False, "max_dialog_turns": 7}.items()


def test_a_local_model_gets_its_flags_and_keeps_its_token_ids(run, cli, monkeypatch):
    class Local:
        def __init__(self, model, **options):
            print("loading")
            self.queue, self.options = [], options

        def submit(self, ticket, request):
            self.queue.append((ticket, Reply(str(len(request.messages)), "stop", [len(self.queue)])))

        def collect(self):
            batch, self.queue = self.queue, []
            return batch

        def identity(self):
            return {"id": "org/m", "revision": self.options["revision"]}

        def settings(self):
            return {"backend": "transformers", "batch_size": self.options["batch_size"]}

        def environment(self):
            return {"cache": "/home/me/.cache"}

        def close(self):
            pass

    monkeypatch.setattr("tooluse1.backends.transformers.open_local", Local)
    flags = ["--model", "org/m", "--revision", "abc", "--batch-size", 3, "--user-model", "org/m", "--json"]
    output = Path(cli("run", *flags).json["output"])
    file = json.loads(output.read_bytes())
    assert output == Path("results/org--m.tooluse1.json")
    assert (file["model"]["revision"], file["settings"]["batch_size"]) == ("abc", 3)
    # Each batch held all four episodes, so the last one was always fourth.
    assert (file["records"][3]["token_ids"], file["environment"]["cache"]) == ([[3]] * 3, "[hidden]")


def test_nothing_private_is_written(run, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private-key")
    server.answer = refusing("d0")
    run("--model", "/private/tuned", "--extra-body", '{"api_key": "private", "api_base": "http://private.invalid"}')
    assert written()["model"] == {"id": "local/tuned"}
    for path in (OUTPUT, CHECKPOINT):
        assert b"private" not in path.read_bytes()
        assert b"127.0.0.1" not in path.read_bytes()


def test_a_failure_is_not_scored_and_a_resume_asks_only_for_the_rest(run, server):
    server.answer = refusing("d2")
    finished = run("--status-file", "status.json")
    assert finished.status == 1
    assert all(words in finished.err for words in ("d2", "Filtered", "--resume"))
    before = written()
    assert before["summary"].items() >= {"score": 1.0, "total": 3, "complete": False}.items()
    assert json.loads(Path("status.json").read_bytes())["error"]["code"] == "request_refused"
    refused = run()
    assert (refused.status, "--resume" in refused.err) == (2, True)

    server.answer, asked = counting, len(server.bodies)
    assert run("--resume").status == 0
    assert (len(server.bodies) - asked, written()["summary"]["passed"]) == (2, 4)
    assert written()["timings"]["seconds"] > before["timings"]["seconds"]
    assert sorted(path.name for path in Path().iterdir()) == ["out.json", "status.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_stopped_run_loses_only_the_request_in_flight(run, server, name):
    flags = ["--model", "org/m", "--base-url", server.url, "--output", OUTPUT.resolve(), "--user-model", "sim"]
    command = [sys.executable, "-m", "tests.support.dialogue", "run", *flags, "--limit", "1"]
    server.answer = lambda body, number: HANG if number == 4 else counting(body, number)
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE) as process:
        try:
            server.wait_for(4)
            assert "Another run" in run("--resume").err
            process.send_signal(getattr(signal, name))
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    if name != "SIGKILL":
        assert (process.returncode, b"--resume" in said, b"Traceback" in said) == (1, True, False)
    with CHECKPOINT.open("ab") as file:
        file.write(b'{"case":"d0","proto')
    assert run("--user-model", "sim", "--resume").status == 0
    assert (len(server.bodies), written()["summary"]["passed"]) == (4 * 5 + 1, 4)


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        (["--model", "org/other"], "model.id was 'org/m' and is now 'org/other'"),
        (["--max-new-tokens", 9], "max_new_tokens was 64 and is now 9"),
        (["--temperature", 1], "temperature"),
        (["--extra-body", '{"seed": 1}'], "extra_body"),
        (["--user-model", "sim"], "user_model"),
        (["--limit", 2], "--limit 2"),
        (["--subset", "a"], "--subset a"),
    ],
)
def test_a_changed_resume_is_refused_and_touches_nothing(run, server, finished, change, named):
    server.answer = counting if finished else refusing("d3")
    run()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    refused = run("--resume", *change)
    assert (refused.status, named in refused.err) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_another_digest_or_another_model_behind_one_name_is_refused(run, server, monkeypatch):
    server.answer = refusing("d3")
    run("--model-id", "me/name")
    assert "another model" in run("--resume", "--model-id", "me/name", "--model", "org/other").err
    monkeypatch.setattr(Dialogue, "digest", "sha256:new")
    assert "suite.digest" in run("--resume", "--model-id", "me/name").err


def test_a_trial_widens_and_a_finished_run_stays_as_it_is(run, server):
    assert run("--limit", 1, "--resume", "--user-model", "sim").status == 0
    first = written()["records"][0]
    assert run("--resume", "--user-model", "sim", "--concurrency", 2).status == 0
    whole = OUTPUT.read_bytes()
    assert run("--resume", "--user-model", "sim").status == 0
    assert (len(server.bodies), OUTPUT.read_bytes(), written()["records"][0]) == (20, whole, first)
    assert list(Path().iterdir()) == [OUTPUT]


@pytest.mark.parametrize("from_checkpoint", [True, False])
def test_forced_sampling_outlives_a_resume(run, server, from_checkpoint):
    answer = refusing("d3")
    no_temperature = error(400, "No.", param="temperature", code="unsupported_value")
    server.answer = lambda body, number: no_temperature if "temperature" in body else answer(body, number)
    run()
    (OUTPUT if from_checkpoint else CHECKPOINT).unlink()
    server.answer = counting
    assert run("--resume", "--json").json["division"] == "open"
    assert (written()["settings"]["do_sample"], written()["settings"]["temperature"]) == (True, None)


def test_an_existing_file_is_kept(run, server):
    OUTPUT.write_bytes(b"precious")
    assert run("--resume").status == 2
    server.answer = lambda body, number: error(401, "No")
    assert (run().status, list(Path().iterdir())) == (2, [OUTPUT])
    server.answer = counting
    assert "out.old1.json" in run().err
    assert "out.old2.json" in run().err
    assert Path("out.old1.json").read_bytes() == b"precious"


def test_the_output_is_checked_before_any_request(run, server):
    Path("file").touch()
    assert [run("--output", path).status for path in (".", "file/out.json", "x" * 300)] == [2, 2, 2]
    with claimed(OUTPUT):
        assert "Another run" in run().err
    assert server.bodies == []


def test_a_damaged_checkpoint_is_named(run, server):
    server.answer = refusing("d3")
    run()
    lines = CHECKPOINT.read_bytes().split(b"\n")
    CHECKPOINT.write_bytes(b"\n".join([*lines[:2], b"garbage", *lines[2:]]))
    assert "Line 3" in run("--resume").err


def test_odd_text_survives_the_checkpoint_and_a_gzipped_file(run, cli, server):
    server.answer = refusing("d3", lambda body, number: completion("\ud83d\u2028\x00я", reasoning="\udc00"))
    assert [run("--output", "out.json.gz", "--resume").status for _ in range(2)] == [1, 1]
    assert Path("out.json.gz").read_bytes()[:2] == b"\x1f\x8b"
    assert cli("grade", "out.json.gz", "--json").json["total"] == 3


def test_cut_outputs_warn_once_and_early(run, server):
    server.answer = lambda body, number: completion("and on", "length")
    said = run().err
    assert (said.count("cut at the token limit"), "4 of 4 outputs" in said) == (1, True)
    assert written()["summary"]["truncated_rate"] == 1


@pytest.mark.parametrize(
    ("fixture", "path", "requests"), [("results-1.json", OUTPUT, 3), ("checkpoint-1.jsonl", CHECKPOINT, 2)]
)
def test_stored_formats_still_resume(run, server, fixture, path, requests):
    path.write_bytes((FIXTURES / fixture).read_bytes())
    assert run("--resume", "--json").json["passed"] == 4
    assert len(server.bodies) == requests
