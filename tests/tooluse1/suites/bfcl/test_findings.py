from tests.support.evidence import graded
from tests.support.results import make_results
from tooluse1.report.findings import findings


def headlines(bfcl, outputs):
    """The findings on missing and spurious calls. `outputs` maps a category to the outputs of its first cases."""
    records = [
        {"case": f"{category}_{number}", "protocol": "python", "outputs": [text]}
        for category, texts in outputs.items()
        for number, text in enumerate(texts)
    ]
    suite = {"name": bfcl.name, "digest": bfcl.digest}
    results = make_results(protocols=(), max_new_tokens=4096) | {"suite": suite, "records": records}
    return {f.headline: f.detail for f in findings(graded(results)) if f.key in ("no-call", "spurious")}


def test_calls_are_counted_against_the_cases_that_need_them(bfcl):
    answers = ["No."] * 6 + ["[f(a=1)]"] * 8
    assert headlines(bfcl, {"simple_python": answers, "irrelevance": answers}) == {
        "Often makes no call when one is needed": "No call in 6 of the 14 that need one.",
        "Often calls a tool when it should not": "A call in 8 of the 14 that need none.",
    }


def test_a_few_missing_calls_among_many_are_no_habit(bfcl):
    assert headlines(bfcl, {"simple_python": ["No."] * 6 + ["[f(a=1)]"] * 40}) == {}
