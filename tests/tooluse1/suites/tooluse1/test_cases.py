"""What the corpus promises about its own contents."""

from collections import Counter

import pytest

from tooluse1.suites.tooluse1.data import load
from tooluse1.suites.tooluse1.prompts import PROTOCOLS, build_messages
from tooluse1.suites.tooluse1.tools import TOOLS

CASES = load().cases


def test_each_language_has_its_share_of_calls_and_abstentions():
    counts = Counter((case.lang, case.expect["tool"] is not None) for case in CASES)
    assert counts == {("en", True): 79, ("en", False): 35, ("ru", True): 49, ("ru", False): 25}


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_each_language_has_every_sort_of_case(lang):
    cases = [case for case in CASES if case.lang == lang]
    assert len({case.category for case in cases}) == 12
    assert {case.kind for case in cases if case.category == "negative"} == {"knowledge", "capability", "instruction"}
    assert any("TOOL " in case.user for case in cases)
    assert 0.17 < sum(case.difficulty == "hard" for case in cases) / len(cases) < 0.23


def test_most_cases_offer_every_tool_and_the_rest_share_a_few_lists():
    lists = Counter(case.tools for case in CASES)
    assert lists[tuple(TOOLS)] > 0.8 * len(CASES)
    assert 1 < len(lists) <= 6
    assert all(list(names) == [name for name in TOOLS if name in names] for names in lists)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_roles_alternate_in_every_prompt(protocol):
    for case in CASES:
        messages = build_messages([TOOLS[name] for name in case.tools], case.history, case.user, protocol)
        roles = [message["role"] for message in messages]
        assert roles == ["system", *["user", "assistant"] * (len(case.history) // 2), "user"], case.id


def test_graded_free_text_is_in_the_conversation_unless_the_user_amends_it():
    amended = set()
    for case in CASES:
        said = " ".join([case.user, *(turn.get("content", "") for turn in case.history)])
        for name, value in case.expect.get("arguments", {}).items():
            if name in {"text", "query", "title", "label"} and f'"{value}"' not in said and f"«{value}»" not in said:
                amended.add(case.id)
    assert amended == {"en-web-search-07", "ru-web-search-04", "en-translate-08", "en-save-note-05", "ru-save-note-04"}
