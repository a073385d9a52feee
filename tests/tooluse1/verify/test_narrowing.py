import random

import pytest

from tests.support.tiny import make_model
from tooluse1.verify.following import NARROW, Followed, Gap
from tooluse1.verify.narrowing import has_experts, unrounded


def output(gap=0.0, ties=0, upsets=0):
    return Followed(Gap("token", gap, 1.0), exhaustive=True, ties=ties, upsets=upsets)


def test_the_outputs_in_question_and_one_small_upset_do_not_count_as_rounding():
    others = [output(0.1, ties=1, upsets=1), output(0.2, upsets=1), output(1.0, upsets=3), output(1.1, upsets=9)]
    assert unrounded([*others, *[output(ties=2)] * 30])


@pytest.mark.parametrize(
    "others",
    [[output(ties=1)] * 39, [output(ties=500)] * 7, [output(ties=1)] * 60 + [output(0.01, ties=1, upsets=1)] * 2],
    ids=["too few ties", "a few loops", "rounding shows"],
)
def test_nothing_is_narrowed_without_evidence(others):
    assert not unrounded([output(0.5, upsets=1), *others])


@pytest.mark.parametrize("noise", [0.001, 0.02, 0.04, 0.06, 0.1, 0.2])
def test_honest_files_keep_their_match_at_any_size_of_rounding(noise):
    rng = random.Random(noise)

    def honest():
        margins = [rng.uniform(0, 1) for _ in range(rng.randrange(16))]
        lost = [margin for margin in margins if rng.gauss(0, noise) > margin]
        return output(max(lost, default=0.0), sum(margin <= NARROW for margin in margins), len(lost))

    files = ([honest() for _ in range(rng.randrange(20, 90))] for _ in range(200))
    assert all(one.worst.excess <= NARROW for file in files if unrounded(file) for one in file)


@pytest.mark.parametrize(("family", "expected"), [("llama", False), ("mixtral", True), ("granitemoe", True)])
def test_a_mixture_of_experts_is_recognised(family, expected):
    assert has_experts([name for name, _ in make_model(family).named_parameters()]) == expected
