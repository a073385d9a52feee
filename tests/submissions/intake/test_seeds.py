"""The real results that a new board opens with."""

import pytest

from submissions.service import Service
from tests.support.stores import settings_in
from tooluse1.core.paths import data_dir
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results

SEEDS = sorted((data_dir() / "results").glob("*.json"))
PASSED_NOW = {"135M": 85, "360M": 99, "1.7B": 196}


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


@pytest.mark.parametrize(
    "path",
    [pytest.param(path, marks=pytest.mark.model) if "tooltalk" in path.name else path for path in SEEDS],
    ids=lambda path: path.name,
)
def test_a_seed_claims_what_it_regrades_to(path, request):
    if "tooltalk" in path.name:
        request.getfixturevalue("shared")
    results = read_results(path.read_bytes()).results
    graded = grade_results(results)
    # One of SmolLM3's prompted outputs closes a thought.
    assert graded.division == ("open" if path.name == "SmolLM3-3B.tooluse1.json" else "standard")
    if results.suite.digest != graded.suite.digest:
        # Its claim was for corpus 1.0.0, which let false answers pass.
        assert (graded.claimed_score, graded.summary.overall.passed) == (None, PASSED_NOW[path.name.split("-")[1]])
        return
    # A seed is never edited, so it lacks the figures that a later version adds.
    claimed, derived = dict(leaves(results.summary)), dict(leaves(graded.to_json()))
    assert {path: derived[path] for path in claimed} == pytest.approx(claimed, abs=1e-6)
    assert results.summary["score"] == graded.summary.overall.score


def test_a_new_board_ranks_the_seeds(tmp_path):
    service = Service.open(settings_in(tmp_path, seed_results=True))
    try:
        ranked, native = (service.board("tooluse1").ranked("standard", native=mode) for mode in (False, True))
    finally:
        service.close()
    assert [(entry.rank, entry.row.model) for entry in ranked] == [
        (1, "HuggingFaceTB/SmolLM2-1.7B-Instruct"),
        (2, "HuggingFaceTB/SmolLM2-360M-Instruct"),
        (3, "ibm-granite/granite-4.0-350m"),
        (4, "HuggingFaceTB/SmolLM2-135M-Instruct"),
    ]
    assert [entry.row.model for entry in native] == ["HuggingFaceTB/SmolLM3-3B", "ibm-granite/granite-4.0-350m"]
