"""From logits to tokens. NaN has an argmax too, so without a check a broken model would write text and be scored."""

import torch

from tooluse1.core.errors import InputError

NON_FINITE = "non_finite_logits"


def require_finite(values: torch.Tensor, dtype: torch.dtype) -> None:
    """Raise `InputError` unless `values` are finite. A maximum of logits will do, since NaN carries through it."""
    if values.isfinite().all():
        return
    if dtype == torch.float16:
        advice = "Many models overflow in float16: use --dtype bfloat16 or --dtype float32."
    else:
        advice = "Its weights are probably damaged: check them for NaN, or use an earlier checkpoint."
        advice += "" if dtype == torch.float32 else " --dtype float32 rules out an overflow."
    name = str(dtype).removeprefix("torch.")
    raise InputError(NON_FINITE, f"The model's logits are NaN or infinite in {name}, so it gets no score. {advice}")


def choose_tokens(logits: torch.Tensor, temperature: float, dtype: torch.dtype) -> list[int]:
    """The greedy or sampled token for each row of `logits`, from a model of this `dtype`."""
    best, tokens = logits.max(-1)
    require_finite(best, dtype)
    if temperature > 0:
        tokens = torch.multinomial((logits.float() / temperature).softmax(-1), 1)[:, 0]
    return tokens.tolist()
