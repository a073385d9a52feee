"""ACEBench with native tool calling."""

import json

import pytest
from jsonschema import Draft202012Validator

from tooluse1.calls import Call, CallSyntax, NativeFormat
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import PlayOptions
from tooluse1.suites.acebench import native, questions, strict
from tooluse1.suites.acebench.data import AGENT, NORMAL, SPECIAL
from tooluse1.suites.acebench.parse import milestone_calls
from tooluse1.suites.acebench.selftest import FAILING_GOLD

served = NativeFormat().render_calls
SYNTAX = CallSyntax(shape="name_json", open="[CALL]", name_close="[ARGS]")


def local(calls):
    return "".join(f"[CALL]{name}[ARGS]{json.dumps(arguments)}" for name, arguments in calls)


def types_in(schema):
    parts = [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]
    return {schema.get("type")}.union(*map(types_in, parts))


def test_schemas_are_json_schema(language):
    tools = [tool for case in language.cases.values() for tool in native.tools(case)]
    known = {"object", "array", "string", "number", "integer", "boolean", None}
    assert set().union(*(types_in(tool.schema) for tool in tools)) <= known
    for tool in tools[::100]:
        Draft202012Validator.check_schema(tool.schema)


def test_no_prompt_mentions_the_prompted_format_and_special_cases_keep_their_sentences(suite, language):
    for case in language.cases.values():
        if case.category in AGENT:
            assert "[ApiName" not in native.agent_prompt(language, case)
            continue
        system, *_, last = native.question_messages(language, case)
        assert "[ApiName" not in system["content"] and last["role"] == "user"
        assert all(phrase in system["content"] for phrase in questions.PHRASES.values()) == (case.category in SPECIAL)


def test_earlier_calls_are_tool_calls(english):
    request = next(english.in_mode(True).play("normal_multi_turn_user_adjust_1_1", "native"))
    assert [message["role"] for message in request.messages][4:7] == ["assistant", "tool", "assistant"]
    assert request.messages[4]["tool_calls"][0]["function"]["name"] == request.tools[0]["function"]["name"]


@pytest.mark.parametrize(("write", "syntax"), [(served, None), (local, SYNTAX)], ids=["served", "local"])
def test_gold_calls_meet_the_same_checker(suite, language, write, syntax):
    known = {f"{name}_{number}" for name, numbers in FAILING_GOLD[language.code].items() for number in numbers.split()}
    for case in language.cases.values():
        if case.category in NORMAL:
            output = write(strict.gold_calls(case.answers[0], case.row["function"]))
            verdict = suite.grade(case.id, [output], "native", call_syntax=syntax)
            assert verdict.details["strict"] and (verdict.passed or case.id in known), case.id


def test_the_prompted_syntax_is_no_native_call_and_a_thought_is_no_report(english):
    cases = english._language.cases
    prompted, phrase = (questions.gold_output(cases[name]) for name in ("normal_atom_bool_1", "special_irrelevant_0"))
    assert english.grade("normal_atom_bool_1", [prompted], "native").reason == "format_error"
    assert english.grade("special_irrelevant_0", [phrase], "native").passed
    assert not english.grade("special_irrelevant_0", [f"<think>{phrase}</think>Sure."], "native").passed


@pytest.mark.parametrize("case_id", ["agent_multi_step_2", "agent_multi_turn_0"])
def test_an_agent_acts_through_tool_messages(english, case_id):
    suite, with_user = english.in_mode(True), "turn" in case_id
    steps = [milestone_calls(step) for step in english._language.cases[case_id].milestones[0]]
    options = PlayOptions(user_model="u" if with_user else None, native_tools=True, call_syntax=SYNTAX)

    def play(steps):
        outputs = [*map(local, steps), "finish conversation"]
        return suite.transcript(Unit(case_id, "native"), outputs, ["Go."] if with_user else [], options)

    played = play(steps)
    assert played.verdict.passed
    assert [m["role"] for m in played.exchanges[-1].request.messages[2:]].count("tool") == sum(map(len, steps))
    assert "Execution" in [panel.title for panel in suite.present(Unit(case_id, "native"), played)]
    partial = play([steps[0], [Call("no_such_api", {})]]).verdict
    assert (partial.passed, partial.details["process_acc"]) == (False, 1 / len(steps))
