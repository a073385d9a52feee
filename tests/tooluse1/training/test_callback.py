import pytest
import torch
from transformers import Trainer, TrainerCallback, TrainingArguments

import tooluse1
from tests.support.own_suite import definition
from tests.support.tiny import TOOLS_TEMPLATE, make_model, make_tokenizer
from tooluse1.training import EvalCallback

ROWS = [{"input_ids": list(range(n, n + 8)), "labels": list(range(n, n + 8))} for n in range(8)]


class Reporter(TrainerCallback):
    def __init__(self):
        self.logged = []

    def on_log(self, args, state, control, logs=None, **_):
        self.logged += [(state.global_step, key) for key in logs]

    def steps(self, key):
        return [step for step, logged in self.logged if logged == key]


def make_trainer(folder, **changes):
    settings = {"max_steps": 3, "logging_steps": 1, "per_device_train_batch_size": 2, "save_strategy": "no"} | changes
    arguments = TrainingArguments(folder, use_cpu=True, report_to=[], disable_tqdm=True, **settings)
    model, tokenizer = make_model(attention_dropout=0.3), make_tokenizer(TOOLS_TEMPLATE)
    tokenizer.pad_token = "<other>"
    return Trainer(model, arguments, train_dataset=ROWS, eval_dataset=ROWS, processing_class=tokenizer)


def test_it_logs_to_the_reporters_and_leaves_training_as_it_was(tmp_path):
    plain = make_trainer(tmp_path, activation_checkpointing=True)
    plain.train()
    trainer, reporter = make_trainer(tmp_path, activation_checkpointing=True), Reporter()
    trainer.add_callback(reporter)
    trainer.add_callback(callback := EvalCallback(trainer, definition(), every=2, folder=tmp_path, max_new_tokens=4))
    trainer.train()
    assert reporter.steps("eval_desk_score") == reporter.steps("eval_desk_invocation") == [2, 3]
    assert reporter.steps("loss") == [1, 2, 3]
    assert all(map(torch.equal, plain.model.parameters(), trainer.model.parameters()))
    assert tooluse1.load_results(tmp_path / "step-000003.json").cases == callback.last.cases


def test_its_score_can_choose_the_best_model(tmp_path):
    best = {"metric_for_best_model": "desk_score", "load_best_model_at_end": True, "save_strategy": "steps"}
    trainer, reporter = make_trainer(tmp_path, max_steps=2, eval_strategy="steps", save_steps=1, **best), Reporter()
    trainer.add_callback(reporter)
    trainer.add_callback(callback := EvalCallback(trainer, definition(), max_new_tokens=4))
    trainer.train()
    assert reporter.steps("eval_desk_score") == [1, 2]
    assert trainer.state.best_metric == callback.last.score == pytest.approx(1 / 3)


@pytest.mark.parametrize("settings", [{"limt": 1}, {"subset": "nowhere"}, {"every": 0}, {"output": "a.json"}])
def test_a_wrong_setting_is_refused_before_training(tmp_path, settings):
    with pytest.raises(tooluse1.InputError):
        EvalCallback(make_trainer(tmp_path), definition(), **settings)
