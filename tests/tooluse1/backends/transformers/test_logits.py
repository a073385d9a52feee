"""NaN or infinite logits end a run or a replay, and are never scored."""

import pytest
import torch

from tests.support.tiny import answer, make_model, save
from tooluse1.backends.transformers import open_local
from tooluse1.core.backend import Decoding
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError
from tooluse1.verify.scoring import Question, Scorer

ENGINES = pytest.mark.parametrize("engine", ["auto", "padded"])
REQUEST = ChatRequest([{"role": "user", "content": "Hello!"}], 4)
MARK = 0  # the token of "!"


def broken_by_one_token(family="llama", **changes):
    """Sound in the trial at start-up, so that the fast engine is the one to meet the NaN."""
    model = make_model(family, **changes)
    model.get_input_embeddings().weight.data[MARK] = torch.nan
    return model


@ENGINES
@pytest.mark.parametrize("temperature", [0.0, 1.0])
def test_nan_in_the_course_of_a_run_ends_it(tmp_path, engine, temperature):
    backend = open_local(
        save(tmp_path, broken_by_one_token()), engine=engine, decoding=Decoding(temperature=temperature)
    )
    assert (backend.settings()["engine"] == "padded") == (engine == "padded")
    with pytest.raises(InputError, match=r"NaN.*float32.*weights") as caught:
        answer(backend, [REQUEST])
    assert caught.value.code == "non_finite_logits"


@ENGINES
def test_an_overflow_names_the_dtypes_that_avoid_it(tmp_path, engine):
    model = make_model()
    model.model.layers[0].mlp.down_proj.weight.data *= 3e4
    folder = save(tmp_path, model)
    assert answer(open_local(folder, engine=engine, dtype="float32"), [REQUEST])[0].token_ids
    with pytest.raises(InputError, match=r"NaN.*float16.*--dtype bfloat16"):
        answer(open_local(folder, engine=engine, dtype="float16"), [REQUEST])


def test_nan_in_a_hybrid_ends_the_run(tmp_path):
    backend = open_local(save(tmp_path, broken_by_one_token("lfm2", layer_types=["conv", "full_attention"])))
    assert backend.settings()["engine"] == "cached"
    with pytest.raises(InputError, match="NaN"):
        answer(backend, [REQUEST])


def test_replay_gives_no_verdict():
    scorer = Scorer(broken_by_one_token(), 1 << 28)
    scorer.add(Question(0, [1, MARK, 2, 3], 3))
    with pytest.raises(InputError, match="NaN"):
        list(scorer.answers())
