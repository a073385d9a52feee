import json
import subprocess
import sys
from pathlib import Path

import pytest

import tooluse1
from tests.support.chat_server import error
from tests.support.results import results_bytes

FEW = {"subset": "get_weather", "protocol": "json", "limit": 3}


@pytest.fixture(autouse=True)
def empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_importing_the_package_loads_nothing():
    script = "import sys, tooluse1; print([name for name in sys.modules if name.startswith(('tooluse1.', 'pydantic'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_run_stays_in_memory_until_it_is_saved(server, cli):
    server.answer = lambda body, number: "TOOL get_weather | city=Atlantis"
    run = tooluse1.evaluate("org/m", base_url=server.url, extra_body={"top_k": 1}, **FEW)
    assert (list(Path().iterdir()), server.bodies[0]["top_k"]) == ([], 1)
    assert (run.score, run.complete, len(run.cases)) == (0.0, False, 3)
    assert (run.cases[0].reason, run.cases[0].outputs) == ("wrong_arguments", ["TOOL get_weather | city=Atlantis"])
    frame = run.to_pandas()
    assert (list(frame.case), set(frame.category)) == ([case.case for case in run.cases], {"get_weather"})

    run.save("deep/run.json.gz")
    graded = cli("grade", "deep/run.json.gz", "--json").json
    assert graded == tooluse1.load_results("deep/run.json.gz").to_json() == run.to_json()
    assert (graded["interval"], graded["metrics"]) == (list(run.interval), run.metrics)
    assert "Atlantis" in run.report("page.html").read_text(encoding="utf-8")


def test_output_and_resume_work_as_flags_do(server):
    tooluse1.evaluate("m", base_url=server.url, output="out.json", **FEW)
    run = tooluse1.evaluate("m", base_url=server.url, output=Path("out.json"), resume=True, **FEW | {"limit": 5})
    assert (len(server.bodies), len(run.cases), len(tooluse1.load_results("out.json").cases)) == (5, 5, 5)


def test_a_request_without_an_answer_raises_and_keeps_the_others(server):
    def answer(body, number):
        return error(400, "No.") if number > 2 else "Hello."

    server.answer = answer
    with pytest.raises(tooluse1.UnavailableError) as raised:
        tooluse1.evaluate("m", base_url=server.url, concurrency=1, **FEW)
    assert len(raised.value.partial.cases) == 2


def test_an_interrupt_stays_an_interrupt():
    class Interrupted(tooluse1.SequentialBackend):
        def reply(self, request):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tooluse1.evaluate(Interrupted("m"), **FEW)


def test_a_notebook_gets_a_bar_and_progress_can_be_turned_off(server, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    tooluse1.evaluate("m", base_url=server.url, **FEW)
    assert "\r" in (said := capsys.readouterr().err) and "3/3" in said
    tooluse1.evaluate("m", base_url=server.url, progress=False, **FEW)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        ("m", {"limt": 3}, "Did you mean limit?"),
        ("m", {"limit": "many"}, "--limit must be from 1"),
        ("m", {"resume": True}, "needs the --output"),
        ("m", {"backend": "vllm"}, "no backend 'vllm'"),
        (object(), {"base_url": "http://127.0.0.1:1/v1"}, "cannot run a model in memory"),
        (object(), {}, "cannot be evaluated"),
    ],
)
def test_a_wrong_setting_is_named(model, settings, words):
    with pytest.raises(tooluse1.InputError) as raised:
        tooluse1.evaluate(model, **settings)
    assert words in raised.value.message


def test_compare_gives_the_fields_of_the_command(cli):
    for name, wrong in (("a.json", 0.5), ("b.json", 0.1)):
        Path(name).write_bytes(results_bytes(wrong=wrong))
    printed = cli("compare", "a.json", "b.json", "--json").json
    found = tooluse1.compare(tooluse1.load_results("a.json"), "b.json")
    assert json.loads(json.dumps(found)) == printed | printed["comparisons"][0]
    assert (found.verdict, found.difference) == ("better", pytest.approx(0.4, abs=0.01))
