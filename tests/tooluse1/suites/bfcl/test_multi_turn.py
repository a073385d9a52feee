import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tooluse1.core.errors import UnavailableError
from tooluse1.core.suite import STANDARD_PLAY
from tooluse1.report.trial import trial
from tooluse1.suites.bfcl import sandbox
from tooluse1.suites.bfcl.multi_turn import MAX_STEPS
from tooluse1.suites.bfcl.selftest import gold_outputs

FILES = "multi_turn_base_3"
"""Turn 1 finds the files named "test". Turn 2 copies two of them into projects/photography/backup_tests."""
FIND = "[find(path='.', name='test')]"


def played(bfcl, case, *outputs):
    return trial(bfcl, bfcl.unit(case), {"model": outputs}, STANDARD_PLAY, finish=True).played


def results(bfcl, case, *outputs):
    return [result for step in played(bfcl, case, *outputs).verdict.details["steps"][0] for result in step]


def using(bfcl, simulator, category="multi_turn_base"):
    cases = (case for case in bfcl.data.cases.values() if case.category == category)
    return next(case.id for case in cases if simulator in case.row["involved_classes"])


@pytest.mark.parametrize("native", [False, True])
def test_the_gold_calls_pass_from_many_threads(bfcl, native):
    def passes(case):
        return bfcl.in_mode(native).grade(case, gold_outputs(bfcl.data, bfcl.data.cases[case], native)).passed

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(passes, bfcl.subsets()["multi_turn"][::27]))


def test_a_wrong_state_shows_its_turn_and_place(bfcl):
    copy = "[cd(folder='projects'), cd(folder='photography'), cp(source='test_image1.jpg', destination='backup_tests')]"
    transcript = played(bfcl, FILES, FIND, "Found.", copy, "Copied.")
    assert (transcript.verdict.reason, transcript.verdict.details["turn"]) == ("wrong_state", 2)
    place = "GorillaFileSystem.root['projects']['photography']['backup_tests']['test_document.txt']"
    assert transcript.verdict.explanation.startswith(f"in turn 2, {place} is nothing, expected <<File: test_document")
    panels = bfcl.present(bfcl.unit(FILES), transcript)
    assert [panel.text for panel in panels if panel.kind == "output"] == [FIND, "Found.", copy, "Copied."]
    assert panels[-1].title == "State that differs after turn 2" and place in panels[-1].text


@pytest.mark.parametrize(
    ("outputs", "reason", "words"),
    [
        (["[ls()]"], "missing_result", "in turn 1, no call returned"),
        ([FIND, "", "I would rather not."], "no_call", "in turn 2, no call was made"),
        (["[pwd()]"] * MAX_STEPS, "step_limit", "after 21 steps"),
        ([FIND, "", None], "context_overflow", "in turn 2"),
    ],
)
def test_other_failures_name_their_turn(bfcl, outputs, reason, words):
    verdict = played(bfcl, FILES, *outputs).verdict
    assert verdict.reason == reason and words in verdict.explanation


def test_only_public_methods_are_called_and_only_with_plain_values(bfcl):
    output = "[_load_scenario(scenario=1), print(end='x'), os.remove(path='x'), echo(content=cat(file_name='a')), cd()]"
    assert [result.removeprefix("Error during execution: ") for result in results(bfcl, FILES, output)] == [
        "name '_load_scenario' is not defined",
        "name 'print' is not defined",
        "Function call remove is not allowed.",
        "an argument must be a plain value, not a call",
        "GorillaFileSystem.cd() missing 1 required positional argument: 'folder'",
    ]


@pytest.mark.parametrize(
    "call",
    [
        "power(base=7, exponent=9999999999)",
        "square_root(number=2, precision=999999999)",
        "logarithm(value=3, base=2, precision='999999999')",
        "round_number(number=5, decimal_places=-9999999999)",
        "add(a=7**9999999999, b=1)",
    ],
)
def test_a_costly_call_fails_its_case_at_once(bfcl, call):
    verdict = bfcl.grade(using(bfcl, "MathAPI"), [f"[{call}]"])
    assert verdict.reason == "too_costly" and "digits" in verdict.explanation


def test_a_folder_that_doubles_with_each_copy_is_not_walked(bfcl):
    doubling = "cp(source='a', destination='c{0}'), mv(source='c{0}', destination='a'),"
    output = "[mkdir(dir_name='a')," + "".join(map(doubling.format, range(60))) + "du()]"
    assert "steps of a simulator" in bfcl.grade(FILES, [output]).explanation


def test_no_episode_changes_what_the_next_one_sees(bfcl):
    tweets = using(bfcl, "TwitterAPI")
    account = bfcl.data.cases[tweets].row["initial_config"]["TwitterAPI"]
    login = f"authenticate_twitter(username={account['username']!r}, password={account['password']!r})"
    mention = (
        f"[{login}, post_tweet(content='x'), mention(tweet_id={account['tweet_counter']}, mentioned_usernames=['@a'])]"
    )
    first = results(bfcl, tweets, mention)
    assert "successfully" in first[-1] and results(bfcl, tweets, mention) == first

    travel = using(bfcl, "TravelAPI", "multi_turn_long_context")
    token = bfcl.data.cases[travel].row["initial_config"]["TravelAPI"]["access_token"]
    cards = results(bfcl, travel, "[get_all_credit_cards()]")
    flight = "travel_date='2026-01-01', travel_from='SFO', travel_to='LAX', travel_class='economy'"
    budget = f"set_budget_limit(access_token={token!r}, budget_limit=1)"
    book = f"[{budget}, book_flight(access_token={token!r}, card_id='1234567812345678', {flight})]"
    assert results(bfcl, travel, book, "[get_all_credit_cards()]")[2:] != cards
    assert cards == results(bfcl, travel, "[get_all_credit_cards()]")


def test_the_simulators_run_in_a_limited_process_without_our_environment(bfcl, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    bfcl.sandbox.stop()
    results(bfcl, FILES, FIND)
    child = psutil.Process(bfcl.sandbox._child.pid)
    assert "HF_TOKEN" not in child.environ()
    assert not any(name.startswith("bfcl_eval") for name in sys.modules)
    if sys.platform == "linux":
        assert child.rlimit(psutil.RLIMIT_AS)[0] == 2**29


def test_an_episode_outlives_its_process_and_a_broken_one_is_not_the_models_fault(bfcl, monkeypatch, tmp_path):
    episode = bfcl.play(FILES, "python")
    next(episode)
    episode.send("[cd(folder='projects')]")
    bfcl.sandbox._child.kill()
    assert "/projects" in episode.send("[pwd()]").messages[-1]["content"]

    monkeypatch.setattr(sandbox, "_PROGRAM", tmp_path / "absent.py")
    bfcl.sandbox.stop()
    with pytest.raises(UnavailableError, match="nothing was graded"):
        episode.send("[pwd()]")
