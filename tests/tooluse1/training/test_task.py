import json

import pytest
import torch
from tokenizers import processors

from tests.support.own_suite import definition
from tests.support.tiny import TOOLS_TEMPLATE, make_model, make_tokenizer
from tooluse1 import InputError, suites
from tooluse1.training import EvalCallback, Task


def written(name, **arguments):
    return json.dumps({"name": name, "arguments": arguments})


def test_partial_credit_goes_by_argument():
    expect = {"calls": [{"name": "refund", "arguments": {"order_id": 7, "note": "late"}}], "never": ["wipe"]}
    task = Task(definition(cases=[{"id": "c", "user": "Refund 7.", "expect": expect}]))
    right = written("refund", order_id=7, note="late")
    completions = {
        right: 1,
        written("refund", order_id=7, note="early"): 0.2 + 0.7 / 2,
        written("refund", order_id=8, note="early"): 0.2,
        written("orders"): 0,
        f"{right}\n{written('wipe')}": 0,
        "No.": 0,
    }
    rewards = task.reward(prompts=None, completions=list(completions), case=["c"] * 6, trainer_state=None)
    assert rewards == pytest.approx(list(completions.values()))
    parsed = [{"role": "assistant", "tool_calls": [{"type": "function", "function": json.loads(right)}]}]
    assert task.reward(completions=[parsed, "x"], case=["c", None]) == [1, None]


def test_the_table_has_prompts_and_tools_and_the_first_step_of_longer_cases():
    task = Task(definition())
    table = task.dataset()
    assert list(table["case"]) == ["refund", "thanks", "last"]
    assert table[0]["prompt"][-1] == {"role": "user", "content": "Refund 7."}
    assert [tool["function"]["name"] for tool in json.loads(table[0]["tools"])] == ["refund", "orders", "wipe"]
    assert task.reward(completions=[written("orders")], case=["last"]) == [1]


def test_native_prompts_and_completions_are_read_as_a_run_reads_them():
    tokenizer = make_tokenizer("<other>" + TOOLS_TEMPLATE)
    tokenizer.add_special_tokens({"bos_token": "<other>", "additional_special_tokens": ["<call>", "</call>"]})
    start = [("<other>", tokenizer.bos_token_id)]
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing("<other> $A", special_tokens=start)
    task = Task(definition(), tokenizer)
    prompt = tokenizer.decode(tokenizer(task.dataset()[0]["prompt"])["input_ids"])
    assert prompt == "<other>refund orders wipe system: You work at a desk.<end>user: Refund 7.<end>assistant:"
    tokens = tokenizer.encode(f"<call>{written('refund', order_id=7)}</call><end>", add_special_tokens=False)
    stripped = tokenizer.decode(tokens, skip_special_tokens=True)
    assert task.reward(completions=[stripped], completion_ids=[tokens], case=["refund"]) == [1]


def test_ranked_cases_are_refused_and_fresh_ones_are_not():
    with pytest.raises(InputError, match="public and ranked"):
        Task("tooluse1")
    task = Task("tooluse1", seeds=[1, 2])
    assert len(task.dataset()) == 2 * len(suites.load().cases)
    case = next(case for case in suites.load().fresh(2).corpus.cases if case.category == "get_weather")
    right = written(case.expect["tool"], **case.expect["arguments"])
    assert task.reward(completions=[right, ""], case=[f"2/{case.id}"] * 2) == [1, 0]


def test_real_grpo_steps(tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    # A random model's reply holds an "e" about half of the time, so a group's rewards differ.
    suite = definition(cases=[{"id": name, "user": name, "expect": {"calls": [], "says": "e"}} for name in "ab"])
    model, tokenizer = make_model(initializer_range=0.02), make_tokenizer(TOOLS_TEMPLATE)
    tokenizer.pad_token = "<other>"
    before = [parameter.detach().clone() for parameter in model.parameters()]
    task = Task(suite, tokenizer)
    sizes = {"per_device_train_batch_size": 8, "num_generations": 8, "max_completion_length": 48, "max_steps": 3}
    quiet = {"report_to": [], "disable_tqdm": True, "save_strategy": "no", "logging_steps": 1}
    config = GRPOConfig(tmp_path, use_cpu=True, bf16=False, learning_rate=1e-3, **sizes, **quiet)
    trainer = GRPOTrainer(model, task.reward, config, train_dataset=task.dataset(), processing_class=tokenizer)
    trainer.add_callback(EvalCallback(trainer, suite, max_new_tokens=4))
    trainer.train()
    history = trainer.state.log_history
    rewards = [entry["reward"] for entry in history if "reward" in entry]
    assert len(rewards) == 3
    assert 0 < sum(rewards) < 3
    assert [entry["step"] for entry in history if "eval_desk_score" in entry] == [3]
    assert not all(map(torch.equal, before, model.parameters()))
