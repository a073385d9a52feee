import pytest

from tests.support.dialogue import Dialogue
from tests.support.results import make_results
from tooluse1.core.errors import InputError
from tooluse1.results.grading import grade_results
from tooluse1.results.schema import Results


def grade(file, suite=None):
    return grade_results(Results.model_validate(file), suite)


def dialogue(**settings):
    records = [{"case": f"d{n}", "outputs": ["1", "3", "5"]} for n in range(4)]
    return make_results(protocols=(), max_new_tokens=64, **settings) | {
        "suite": {"name": "dialogue", "digest": Dialogue.digest},
        "records": records,
    }


def test_the_score_comes_from_the_outputs_in_any_order():
    file = make_results(wrong=0.25)
    graded = grade(file | {"summary": {"score": 1}})
    assert (graded.summary.overall.passed, graded.summary.overall.total, graded.claimed_score) == (423, 564, 1.0)
    assert (graded.complete, graded.division, graded.truncated_rate) == (True, "standard", None)
    assert grade(file | {"records": file["records"][::-1]}).to_json() == graded.to_json()


@pytest.mark.parametrize("summary", ["high", {"score": "1"}, {"score": True}, {"score": 10**400}])
def test_a_claim_that_is_no_number_is_ignored(summary):
    assert grade(dialogue() | {"summary": summary}, Dialogue()).claimed_score is None


@pytest.mark.parametrize(
    ("settings", "departure"),
    [
        ({"do_sample": True}, "sampling"),
        ({"temperature": 0.7}, "sampling at temperature 0.7"),
        ({"thinking": True}, "thinking"),
        ({"max_new_tokens": 255}, "a limit of 255 tokens"),
        ({"decoding_overrides": ["logit_bias"]}, "logit_bias"),
    ],
)
def test_other_decoding_ranks_in_the_open_division(settings, departure):
    graded = grade(make_results(**settings))
    assert (graded.division, graded.departures) == ("open", [departure])


def test_transformers_ignores_a_temperature_unless_it_samples():
    file = make_results(temperature=1.0)
    file["settings"]["backend"] = "transformers"
    assert grade(file).division == "standard"
    file["settings"]["do_sample"] = True
    assert grade(file).departures == ["sampling at temperature 1"]


def test_one_protocol_is_complete_but_unranked():
    graded = grade(make_results(protocols=["xml"]))
    assert (graded.complete, graded.division, graded.protocols) == (True, None, ("xml",))
    assert "json and plain" in graded.unranked_reason


def test_a_missing_record_is_named():
    file = make_results()
    gone = file["records"].pop(200)
    graded = grade(file)
    assert (graded.complete, graded.division, graded.missing) == (False, None, [(gone["case"], "xml")])
    assert gone["case"] in graded.unranked_reason


def test_a_suite_with_one_protocol_needs_none_and_may_unrank():
    assert grade(dialogue(), Dialogue()).division == "standard"
    assert grade(dialogue(tool_docs=False), Dialogue()).unranked_reason == "The tools had no descriptions."


def test_truncation_is_a_share_of_the_known_finish_reasons():
    file = dialogue()
    file["records"][0]["finish_reasons"] = ["length", "stop", None]
    assert grade(file, Dialogue()).truncated_rate == 0.5


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"case": "no-such-case"}, "unknown_case"),
        ({"protocol": "yaml"}, "unknown_protocol"),
        ({"protocol": None}, "unknown_protocol"),
        ({"protocol": "xml"}, "duplicate_case"),
        ({"outputs": []}, "missing_outputs"),
        ({"outputs": ["a", "b"]}, "surplus_outputs"),
    ],
)
def test_a_bad_record_is_named(change, code):
    file = make_results()
    file["records"][5] |= change
    with pytest.raises(InputError, match=file["records"][5]["case"]) as caught:
        grade(file)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"suite": {"name": "tooluse1", "digest": "sha256:old"}}, "wrong_digest"),
        ({"suite": {"name": "other", "digest": "sha256:old"}}, "unknown_suite"),
        ({"records": []}, "no_records"),
    ],
)
def test_a_file_that_cannot_be_graded(change, code):
    with pytest.raises(InputError) as caught:
        grade(make_results() | change)
    assert caught.value.code == code
