"""Evaluating a model that the caller holds in memory, and leaving it as it was."""

import copy
import hashlib
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, PreTrainedModel

from tooluse1.backends.quantization import quantization_of
from tooluse1.backends.sources import Source
from tooluse1.backends.tokenizer import require_chat_template
from tooluse1.backends.transformers.loading import Checkpoint, stop_tokens
from tooluse1.core.errors import InputError

_SAMPLES = 64
"""How many values of each parameter go into a fingerprint."""


@dataclass(frozen=True, slots=True)
class _InMemory(Source):
    fingerprint: str

    def describe(self) -> dict[str, Any]:
        return {"id": self.name, "fingerprint": self.fingerprint}


@contextmanager
def random_state_kept() -> Iterator[None]:
    """Restore Python's, numpy's and torch's random state afterwards."""
    python, numpy = random.getstate(), np.random.get_state()
    in_use = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    try:
        with torch.random.fork_rng(devices=in_use):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


@contextmanager
def borrow(model: Any, tokenizer: Any) -> Iterator[Checkpoint]:
    """A model in memory as a checkpoint in evaluation mode. Its weights are neither copied nor changed."""
    inner = _unwrap(model)
    # Encoding resets a fast tokenizer's truncation and padding, so the caller's is not used.
    tokenizer = _own_tokenizer(inner) if tokenizer is None else copy.deepcopy(tokenizer)
    tokenizer = getattr(tokenizer, "tokenizer", tokenizer)  # A processor holds one.
    # The weights may differ from those of the repo that they came from, so they never go by its id.
    name = f"local/{PureWindowsPath(inner.name_or_path).name or inner.config.model_type}"
    require_chat_template(tokenizer, name)
    source = _InMemory("", name, None, None, _fingerprint(inner))
    label = found.label if (found := quantization_of(inner.config.to_dict())) else None
    # Dynamic RoPE replaces its buffers as it runs, with inference tensors that training could not use.
    saved = [(module, dict(vars(module)), dict(module._buffers)) for module in model.modules()]
    try:
        model.eval()
        yield Checkpoint(source, source, inner, tokenizer, stop_tokens(inner, tokenizer), label)
    finally:
        for module, attributes, buffers in saved:
            for current, earlier in ((vars(module), attributes), (module._buffers, buffers)):
                current.clear()
                current.update(earlier)


def _unwrap(model: Any) -> PreTrainedModel:
    """The transformers model under PEFT, DistributedDataParallel and torch.compile."""
    while not isinstance(model, PreTrainedModel):
        if hasattr(type(model), "get_base_model"):
            if model.active_peft_config.is_prompt_learning:
                raise InputError(
                    "unsupported_model", "This adapter changes the prompt, not the weights. Run it behind a server."
                )
            model = model.get_base_model()
        elif isinstance(model, torch.nn.Module) and (wrapped := {"module", "_orig_mod"} & model._modules.keys()):
            model = model._modules[wrapped.pop()]
        else:
            raise InputError(
                "unsupported_model",
                f"A {type(model).__name__} cannot be evaluated. Give a Hub id, a path, a transformers or PEFT model, "
                "or a Backend.",
            )
    if not model.can_generate() or model.config.is_encoder_decoder:
        raise InputError(
            "unsupported_model",
            f"A {type(model).__name__} is not a causal language model. Load it with AutoModelForCausalLM.",
        )
    return model


def _own_tokenizer(model: PreTrainedModel) -> Any:
    try:
        return AutoTokenizer.from_pretrained(model.name_or_path, trust_remote_code=False, local_files_only=True)
    except (OSError, ValueError):
        raise InputError("no_tokenizer", "This model's tokenizer cannot be found. Pass it as `tokenizer`.") from None


def _fingerprint(model: PreTrainedModel) -> str:
    """Changes when the weights do, so that a run is not resumed after further training."""
    digest = hashlib.sha256()
    for parameter in model.parameters():
        if not parameter.is_meta:
            values = parameter.detach().flatten()
            digest.update(values[:: max(1, len(values) // _SAMPLES)].float().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]
