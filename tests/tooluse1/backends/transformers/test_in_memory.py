"""`evaluate` inside a training loop."""

import copy
import random

import numpy as np
import peft
import pytest
import torch

import tooluse1
from tests.support.tiny import make_model, make_tokenizer, save

FEW = {"protocol": "json", "limit": 1, "max_new_tokens": 6, "progress": False}
DYNAMIC_ROPE = {"rope_type": "dynamic", "rope_theta": 1e4, "factor": 2.0}


def outputs(model, **settings):
    tokenizer = settings.pop("tokenizer", None if isinstance(model, str) else make_tokenizer())
    return [case.outputs for case in tooluse1.evaluate(model, tokenizer=tokenizer, **FEW | settings).cases]


def state(model, tokenizer):
    return (
        [(module.training, sorted(vars(module))) for module in model.modules()],
        [
            (name, id(tensor), tensor.requires_grad)
            for name, tensor in (*model.named_parameters(), *model.named_buffers())
        ],
        (id(model.generation_config), model.generation_config.to_dict(), model.config._attn_implementation),
        (tokenizer.backend_tokenizer.truncation, tokenizer.padding_side, tokenizer.pad_token),
        (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
    )


@pytest.mark.parametrize("engine", ["auto", "padded"])
@pytest.mark.parametrize("fails", [False, True])
def test_the_callers_state_is_as_it_was(engine, fails):
    model, tokenizer = make_model(attention_dropout=0.5, rope_parameters=DYNAMIC_ROPE).train(), make_tokenizer()
    model.model.layers[0].eval()
    model.generation_config.update(do_sample=True, repetition_penalty=3.0)
    tokenizer.backend_tokenizer.enable_truncation(8)

    def fail_on_a_prompt(module, arguments):
        assert not module.training
        if fails and arguments[0].numel() > 100:
            raise ZeroDivisionError

    model.get_input_embeddings().register_forward_pre_hook(fail_on_a_prompt)
    before = state(model, tokenizer)
    if fails:
        with pytest.raises(ZeroDivisionError):
            outputs(model, tokenizer=tokenizer, engine=engine)
    else:
        outputs(model, tokenizer=tokenizer, engine=engine, temperature=1.0)
    assert state(model, tokenizer) == before
    model.get_input_embeddings()._forward_pre_hooks.clear()
    ids = torch.tensor([[1, 2, 3]])
    model(input_ids=ids, labels=ids).loss.backward()


def test_a_second_call_sees_updated_weights(tmp_path):
    model = make_model().train()
    first = outputs(model)
    with torch.no_grad():
        model.lm_head.weight.neg_()
    assert first != outputs(model) == outputs(save(tmp_path, model))


def test_an_adapter_is_evaluated_unmerged():
    model = make_model()
    config = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False, lora_alpha=256)
    adapted = peft.get_peft_model(copy.deepcopy(model), config)
    found = outputs(adapted)
    assert outputs(model) != found == outputs(adapted.merge_and_unload())


def test_a_model_in_memory_never_goes_by_its_repos_id(tmp_path):
    model = make_model()
    model.name_or_path = "org/base"
    run = tooluse1.evaluate(model, tokenizer=make_tokenizer(), **FEW)
    assert (run.model, run.graded.results.model.revision) == ("local/base", None)
    with pytest.raises(tooluse1.InputError, match="Pass it as `tokenizer`"):
        tooluse1.evaluate(model, **FEW)
