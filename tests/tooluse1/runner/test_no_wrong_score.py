"""Refused requests, unasked thoughts, a context that fits nothing, and repeated lines in a checkpoint."""

import json
from functools import cached_property
from pathlib import Path

import pytest

import tooluse1
from tests.support.dialogue import Dialogue
from tooluse1.core.backend import Failure, Reply, SequentialBackend
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Reason
from tooluse1.results.grading import grade_results
from tooluse1.results.schema import Results
from tooluse1.runner import checkpoint

FINE, REFUSED = Reply("No.", "stop"), Reply(None, "refused:filter")
FIXTURE = Path(__file__).with_name("fixtures") / "checkpoint-1.jsonl"


class Scripted(SequentialBackend):
    """Gives these answers in order, and the last for ever."""

    def __init__(self, *answers):
        super().__init__("org/m")
        self.answers, self.asked = answers, 0

    def reply(self, request):
        self.asked += 1
        return self.answers[min(self.asked, len(self.answers)) - 1]


@pytest.fixture
def run(tmp_path):
    def play(backend, **settings):
        settings = {"protocol": "json", "limit": 40, "output": tmp_path / "out.json", "resume": True} | settings
        return tooluse1.evaluate(backend, progress=False, **settings)

    return play


def test_refusals_fail_their_cases_through_resume_regrade_and_report(run, cli, tmp_path):
    with pytest.raises(UnavailableError):
        run(Scripted(REFUSED, REFUSED, Failure("timeout", "Slow."), FINE))
    rest = Scripted(FINE)
    found = run(rest)
    assert rest.asked == 1
    assert [(case.passed, case.reason) for case in found.cases[:3]] == [(False, "server_refused")] * 2 + [
        (False, "no_call")
    ]
    assert cli("grade", found.path, "--json").json["refused"] == 2
    assert "The server refused 2 of 40" in cli("grade", found.path).out
    found.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "2 evaluations failed because the server refused" in page
    assert "content filter stopped" in page and "did not fit" not in page


def test_above_five_percent_the_run_stops_early_and_a_resume_asks_again(run):
    first = Scripted(FINE, REFUSED)
    with pytest.raises(UnavailableError) as stop:
        run(first)
    assert (stop.value.code, first.asked, len(stop.value.partial.cases)) == ("request_refused", 4, 1)
    mended = Scripted(FINE)
    assert (run(mended).graded.refused, mended.asked) == (0, 39)


def test_every_suite_has_the_reason_however_it_declares_its_own():
    own = {"ok": Reason("#", "Right", True)}

    class OnTheClass(tooluse1.Suite):
        reasons = own

        def play(self, case_id, protocol, options=None):
            raise NotImplementedError

    class AsProperty(OnTheClass):
        reasons = cached_property(lambda self: own)

    for suite in (OnTheClass(), AsProperty(), Dialogue()):
        assert not suite.reasons["server_refused"].passed
        assert len({reason.char for reason in suite.reasons.values()}) == len(suite.reasons) > 1


@pytest.mark.parametrize(
    ("text", "thinking"),
    [
        ("<think>Hm.</think>No.", True),
        ("Hm.</think>No.", True),
        ("<|channel>thought\nHm, but", True),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>No.", True),
        ("<think>\n\n</think>No.", False),
        ("<|channel>thought\n<channel|>No.", False),
        ("<|channel|>analysis<|message|><|end|><|start|>assistant<|channel|>final<|message|>No.", False),
        ("I think not, was my thought.", False),
    ],
)
def test_a_run_with_thoughts_is_a_thinking_run(run, text, thinking):
    found = run(Scripted(FINE, Reply(text, "stop"), FINE), limit=3)
    file = json.loads(found.path.read_bytes())
    assert (file["settings"]["thinking"], found.graded.results.thinking_requested) == (thinking, False)
    file["settings"]["thinking"] = False
    assert grade_results(Results.model_validate(file)).departures == ["thinking"] * thinking
    assert len(run(Scripted(FINE), limit=4).cases) == 4


def test_a_context_that_fits_no_prompt_is_no_score(run, tmp_path):
    with pytest.raises(InputError) as stop:
        run(Scripted(Reply(None, "context")))
    assert (stop.value.code, stop.value.partial, list(tmp_path.iterdir())) == ("context_too_small", None, [])
    assert run(Scripted(Reply(None, "context"), FINE)).cases[0].reason == "context_overflow"


def test_repeated_lines_of_a_checkpoint_count_once(tmp_path):
    state, path = checkpoint.load(FIXTURE), tmp_path / "checkpoint"
    head, first, rest = FIXTURE.read_bytes().split(b"\n", 2)
    rest = rest.rpartition(b"\n")[0] + b"\n"
    path.write_bytes(b"\n".join([head, first, rest + rest]))
    assert checkpoint.load(path).replies == state.replies
    state.replies[Unit("d9", "json")]["model"] = [FINE, FINE]
    checkpoint.Journal(path, state).close()
    path.write_bytes(path.read_bytes() * 2)
    assert checkpoint.load(path).replies == state.replies
