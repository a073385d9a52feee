"""Evaluating the model that a transformers `Trainer` is training."""

from os import PathLike
from pathlib import Path
from typing import Any

from transformers import Trainer, TrainerCallback

from tooluse1 import suites
from tooluse1.api.evaluation import evaluate
from tooluse1.api.results import Run
from tooluse1.api.settings import RunSettings
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.text import note


class EvalCallback(TrainerCallback):
    """Plays a suite on the live model, and logs `eval_NAME_score` and each metric to the trainer's reporters.

    It runs whenever the trainer evaluates, so `metric_for_best_model` may name its figures, and after the last step.
    Training goes on exactly as it would without it.

    Args:
        trainer: The `Trainer`, or one of TRL's. Pass the callback to its `add_callback`.
        suite: As for `evaluate`.
        every: Also run after each so many steps.
        tokenizer: By default, the trainer's `processing_class`.
        folder: Where to keep each results file, as `step-000100.json`, for `report` and `compare`.
        **settings: As for `evaluate`, such as `limit=50`.
    """

    def __init__(
        self,
        trainer: Any,
        suite: Any = suites.DEFAULT,
        *,
        every: int | None = None,
        tokenizer: Any = None,
        folder: str | PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(trainer, Trainer):
            raise InputError("invalid_option", "Write trainer.add_callback(EvalCallback(trainer, suite)).")
        if every is not None and (not isinstance(every, int) or every < 1):
            raise InputError("invalid_option", "`every` is a number of steps, from 1.")
        if "output" in settings:
            raise InputError("invalid_option", "Each evaluation has its own file. Give `folder`, not `output`.")
        zero_stage = getattr(trainer.accelerator.state.deepspeed_plugin, "zero_stage", 0)
        if trainer.is_fsdp_enabled or zero_stage == 3:
            raise InputError(
                "unsupported_model",
                "The weights are sharded, as by FSDP or ZeRO-3. Evaluate the saved checkpoints with `tooluse1 run`.",
            )
        self._trainer, self._every, self._folder = trainer, every, folder
        self._suite = suites.load(suite)
        self._tokenizer = trainer.processing_class if tokenizer is None else tokenizer
        self._progress, self._settings = settings.pop("progress", False), settings
        # A mistyped setting is refused now, and not after hours of training.
        plan = RunSettings.of({"model": trainer.model, "suite": self._suite, **settings}).plan()
        plan.selection.units(plan.suite)
        self._of_this_step: dict[str, float] | None = None
        self.last: Run | None = None
        """The latest evaluation."""

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # Not in `on_train_end`, by when reporters have closed.
        last = control.should_training_stop or state.global_step >= state.max_steps
        due = last or (self._every and state.global_step % self._every == 0)
        self._of_this_step = self._evaluate(state, control) if due else None

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any = None, **_: Any) -> None:
        figures, self._of_this_step = self._of_this_step or self._evaluate(state, control), None
        if metrics is not None:
            metrics.update(figures)

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self._of_this_step = None  # The best checkpoint may have been loaded since.

    def _evaluate(self, state: Any, control: Any) -> dict[str, float]:
        """Every process evaluates, so that none waits for another and all agree on the best model."""
        try:
            run = evaluate(self._trainer.model, self._suite, self._tokenizer, progress=self._progress, **self._settings)
        except UnavailableError as error:
            note(f"Step {state.global_step} was not evaluated. {error.message}")
            return {}
        self.last = run
        if self._folder is not None and state.is_world_process_zero:
            run.save(Path(self._folder) / f"step-{state.global_step:06d}.json")
        rates = {"score": run.score, **run.metrics}
        figures = {f"eval_{self._suite.name}_{key}": rate for key, rate in rates.items() if rate is not None}
        # Logging clears the flag for the step's own loss, and TRL's `log` would also flush its running means.
        pending = control.should_log
        Trainer.log(self._trainer, dict(figures))
        control.should_log = pending
        return figures
