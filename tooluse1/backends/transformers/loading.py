"""Loads a checkpoint whole, or not at all: transformers fills missing weights at random with only a warning."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
import torch
import transformers
from transformers import AutoConfig, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.quantizers.auto import AUTO_QUANTIZATION_CONFIG_MAPPING
from transformers.utils import logging

from tooluse1.backends.architectures import auto_class, stored_dtype
from tooluse1.backends.quantization import Quantization, quantization_of
from tooluse1.backends.sources import Source, locate
from tooluse1.backends.tokenizer import load_tokenizer, require_chat_template
from tooluse1.backends.transformers.device import choose_device, choose_dtype, device_name
from tooluse1.backends.transformers.engine.jobs import is_out_of_memory
from tooluse1.backends.turn_end import turn_end
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.text import quoted

_ESSENTIAL = (".weight", ".bias", ".weight_scale", ".weight_scale_inv")
"""Quantised weights that are read without their scales are as wrong as missing ones."""

TokenizerCheck = Callable[[PreTrainedTokenizerBase], object]
"""Called before any weights are fetched or loaded. It refuses the run by raising a `ToolUseError`."""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A loaded model with its tokenizer, and where they came from."""

    source: Source
    base: Source
    """The model under an adapter; otherwise `source` itself."""
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    stop_tokens: list[int]
    quantization: str | None = None
    """How the weights were stored, whatever they are in memory."""

    def __post_init__(self) -> None:
        if self.tokenizer.eos_token_id is not None:
            self._require_embeddings([self.tokenizer.eos_token_id])

    @property
    def context(self) -> int | None:
        return getattr(self.model.config.get_text_config(), "max_position_embeddings", None)

    def room(self, prompt: list[int], max_new_tokens: int) -> int:
        """How many tokens may follow `prompt`: zero or less if it fills the context.

        Raises `InputError` if the model cannot read it at all.
        """
        self._require_embeddings(prompt)
        return min(max_new_tokens, self.context - len(prompt)) if self.context else max_new_tokens

    def _require_embeddings(self, tokens: list[int]) -> None:
        """Only tokens in use count: Gemma 3 1B, and many a fine-tune with a padding token, has one to spare."""
        size = self.model.get_input_embeddings().num_embeddings
        if (token := max(tokens, default=0)) >= size:
            raise InputError(
                "weights_mismatch",
                f"The tokenizer of {self.source.name} has {len(self.tokenizer)} tokens but its embeddings only {size}, "
                f"so it cannot read {quoted(self.tokenizer.decode([token]), 40)}: call resize_token_embeddings "
                "before training, or restore the original tokenizer.",
            )


def open_checkpoint(
    name: str,
    revision: str | None,
    device: str,
    dtype: str,
    notify: Callable[[str], None],
    check_tokenizer: TokenizerCheck | None = None,
    *,
    as_stored: bool = False,
) -> Checkpoint:
    """`device` and `dtype` are as a user gives them. `notify` is told what they came to.

    With `as_stored`, "auto" keeps a bfloat16 checkpoint in bfloat16 on a processor that multiplies it natively.
    """
    chosen = choose_device(device, notify)
    precision = None if as_stored and dtype == "auto" else choose_dtype(dtype, chosen)
    return load_checkpoint(name, revision, chosen, precision, check_tokenizer, notify)


def load_checkpoint(
    name: str,
    revision: str | None,
    device: torch.device,
    dtype: torch.dtype | None,
    check_tokenizer: TokenizerCheck | None = None,
    notify: Callable[[str], None] = lambda message: None,
) -> Checkpoint:
    """Without a `dtype`, it is chosen for the device and the checkpoint."""
    # Otherwise transformers asks the Hub to convert a repo of pickles, and loads the pull request that results.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # Kernels on the Hub are someone else's code.
    os.environ.setdefault("USE_HUB_KERNELS", "0")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    source = base = locate(name, revision)
    if source.adapter is not None:
        base = locate(source.adapter["base_model_name_or_path"], source.adapter.get("revision"))
    with _explained(source.name):
        saved, _ = PreTrainedConfig.get_config_dict(base.location, revision=base.commit)
        auto, quantization = auto_class(base.name, saved), quantization_of(saved)
        dtype = dtype or choose_dtype("auto", device, stored_dtype(saved))
        notify(f"Loading {name} on {device} ({device_name(device)}) in {str(dtype).removeprefix('torch.')}.")
        if source.unused_adapter:
            notify(
                f"{source.name} holds whole weights and an adapter. The whole weights are run, and the adapter is not "
                "applied. To run the adapter on its base, give it a folder of its own."
            )
        # An adapter brings a tokenizer only if its training changed the tokens or the template.
        tokenizer = load_tokenizer(source if source is base or source.has("tokenizer_config.json") else base)
        require_chat_template(tokenizer, source.name)
        if check_tokenizer:
            check_tokenizer(tokenizer)
        config = AutoConfig.from_pretrained(base.location, revision=base.commit, trust_remote_code=False)
        with _quantized(base.name, config, quantization):
            model = _load_weights(base, getattr(transformers, auto), config, device, dtype)
        if source.adapter is not None:
            model = _apply_adapter(model, source, len(tokenizer))
        model.eval()
    label = quantization.label if quantization else None
    return Checkpoint(source, base, model, tokenizer, stop_tokens(model, tokenizer), label)


@contextmanager
def _quantized(name: str, config: Any, quantization: Quantization | None) -> Iterator[None]:
    """Have the weights expanded where that spares a kernel, and explain a method whose package is missing."""
    if quantization is None:
        yield
        return
    # transformers passes over a method that it does not know, and would read the packed values as plain weights.
    if quantization.method not in {"bitsandbytes", *AUTO_QUANTIZATION_CONFIG_MAPPING}:
        raise quantization.refusal(name)
    for holder in (config, config.get_text_config()) if quantization.expanded else ():
        if isinstance(settings := getattr(holder, "quantization_config", None), dict):
            settings["dequantize"] = True
    try:
        yield
    except ImportError as error:
        raise quantization.refusal(name) from error


def _load_weights(source: Source, auto: Any, config: Any, device: torch.device, dtype: torch.dtype) -> PreTrainedModel:
    method = (getattr(config, "quantization_config", None) or {}).get("quant_method")
    capped = getattr(config.get_text_config(), "attn_logit_softcapping", None)
    model, report = auto.from_pretrained(
        source.location,
        revision=source.commit,
        config=config,
        dtype=dtype,
        # Straight onto the device, since main memory may be smaller than a GPU's.
        device_map={"": device},
        # Always named, because a config may name a kernel on the Hub instead.
        attn_implementation="sdpa" if auto._model_mapping[type(config)]._supports_sdpa and not capped else "eager",
        # transformers applies any adapter that it finds, merged already or not, so it is sent to look elsewhere.
        adapter_kwargs={"subfolder": "no-adapter"} if source.unused_adapter else None,
        # FP8 checkpoints made for vLLM have another name for the same scales.
        key_mapping={r"\.weight_scale$": ".weight_scale_inv"} if method == "fp8" else None,
        trust_remote_code=False,
        ignore_mismatched_sizes=True,  # so that the report names them; they are refused below
        output_loading_info=True,
    )
    # A vision tower or a value head may go unused, but a weight inside the decoder may not.
    stacks = tuple(f"{name}." for name, module in model.named_modules() if isinstance(module, torch.nn.ModuleList))
    unused = [key for key in report["unexpected_keys"] if key.startswith(stacks) and key.endswith(_ESSENTIAL)]
    _refuse_mismatch(
        source,
        {
            "missing": report["missing_keys"],
            "of the wrong shape": [key for key, *_ in report["mismatched_keys"]],
            "with no place in the model": unused,
        },
    )
    return model


def _apply_adapter(model: PreTrainedModel, source: Source, vocabulary: int) -> PreTrainedModel:
    try:
        import peft
    except ImportError:
        raise InputError(
            "unsupported_model", f"{source.name} is a PEFT adapter. Install what loads it: pip install peft"
        ) from None
    config = peft.PeftConfig.from_pretrained(source.location, revision=source.commit)
    if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None):
        raise InputError(
            "unsupported_model",
            f"{source.name} adapts the prompt, not the weights. Run it behind a server with --backend openai.",
        )
    if vocabulary > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(vocabulary, mean_resizing=False)
    config.inference_mode = True
    adapted = peft.PeftModel(model, config)
    weights = peft.load_peft_weights(source.location, device="cpu", revision=source.commit)
    expected = peft.get_peft_model_state_dict(adapted, save_embedding_layers=False)
    wrong = [key for key in expected.keys() & weights.keys() if expected[key].shape != weights[key].shape]
    _refuse_mismatch(source, {"missing": expected.keys() - weights.keys(), "of the wrong shape": wrong})
    report = peft.set_peft_model_state_dict(adapted, weights)
    _refuse_mismatch(source, {"with no place in the model": report.unexpected_keys})
    # The adapter's layers now sit inside the base model. Left unmerged, they lose nothing to rounding.
    return adapted.get_base_model()


def _refuse_mismatch(source: Source, faults: dict[str, Collection[str]]) -> None:
    found = [f"{len(keys)} {fault} (such as {min(keys)})" for fault, keys in faults.items() if keys]
    if found:
        raise InputError(
            "weights_mismatch",
            f"The weights of {source.name} do not match its configuration: {'; '.join(found)}. "
            "Its score would be noise. Save the checkpoint again with save_pretrained, or correct its configuration.",
        )


def stop_tokens(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """Every declared end of turn, and the template's. With one missing, a right call runs on and counts as several."""
    declared = declared_stop_tokens(model, tokenizer)
    closing = turn_end(tokenizer, declared)
    return declared if closing is None else sorted({*declared, closing})


def declared_stop_tokens(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    found: set[int] = set()
    for holder in (tokenizer, model.generation_config, model.config, model.config.get_text_config()):
        if (ids := getattr(holder, "eos_token_id", None)) is not None:
            found.update([ids] if isinstance(ids, int) else ids)
    return sorted(found)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Loading fails in as many exception types as there are libraries under it."""
    try:
        yield
    except ToolUseError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
        if is_out_of_memory(error):
            raise UnavailableError(
                "out_of_memory", f"{name} does not fit in memory. Try --dtype bfloat16, or a larger device."
            ) from error
        if _is_network_fault(error):
            raise UnavailableError(
                "hub_unreachable", f"{name} could not be downloaded ({cause}). Check the connection and run again."
            ) from error
        if "trust_remote_code" in str(error):
            raise InputError(
                "remote_code",
                f"{name} needs code from its own repo, which is never run. Serve it yourself and use --backend openai.",
            ) from error
        raise InputError(
            "unsupported_model",
            f"{name} could not be loaded: {cause}. Check that its files are whole and that transformers supports it.",
        ) from error


def _is_network_fault(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, httpx2.HTTPError | ConnectionError | TimeoutError):
            status = getattr(getattr(error, "response", None), "status_code", None)
            return status != 404
        error = error.__cause__
    return False
