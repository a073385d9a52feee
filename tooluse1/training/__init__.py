"""What trainers call: a callback that evaluates the live model, and prompts with a reward. Neither imports TRL."""

from tooluse1.training.callback import EvalCallback
from tooluse1.training.task import Task

__all__ = ["EvalCallback", "Task"]
