"""Vetting a repo's files: whether the harness will load them, by the rules that the harness itself applies."""

import json
from collections.abc import Collection
from importlib.util import find_spec
from typing import Any

from submissions.queue.model_repo import ModelRepo
from tooluse1.backends.architectures import SERVE_IT, auto_class, setting
from tooluse1.backends.quantization import quantization_of
from tooluse1.backends.tokenizer import PROCESSOR_TEMPLATE, has_default_template
from tooluse1.core.errors import InputError

RUN_IT = "run it yourself with `tooluse1 run` and upload the file"
INDEX, _WEIGHTS, _TEMPLATE = "model.safetensors.index.json", "model.safetensors", "chat_template.jinja"
_VOCABULARIES = {"tokenizer.json", "vocab.json", "vocab.txt", "tekken.json"}
_SHORTEST_CONTEXT = 128
"""Instructions and one tool take more tokens than this, with any tokenizer."""


class Contents:
    """One commit of a model repo. Each method raises `InputError` with the reason why a worker could not run it."""

    def __init__(self, repo: ModelRepo, commit: str, names: Collection[str]) -> None:
        self._repo, self._commit, self._names, self._model = repo, commit, set(names), repo.model

    def weights(self) -> list[str]:
        """The files of whole weights. An adapter's files beside them are passed over, as they are in a run."""
        if _WEIGHTS in self._names:
            return [_WEIGHTS]
        if INDEX in self._names:
            shards = self._object(INDEX).get("weight_map")
            listed = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
            if listed and all(name in self._names and name.endswith(".safetensors") for name in listed):
                return listed
            raise InputError(
                "no_safetensors",
                f"{INDEX} in {self._model} names safetensors files that are missing. Push every shard.",
            )
        if "adapter_config.json" in self._names:
            raise InputError(
                "unsupported_model",
                f"{self._model} is an adapter. Merge it into its base and request that, or {RUN_IT}.",
            )
        raise InputError(
            "no_safetensors",
            f"{self._model} has no safetensors weights, and the worker loads no other kind. Save the model with "
            "`save_pretrained`, push it and request it again.",
        )

    def config(self) -> dict[str, Any]:
        if "config.json" not in self._names:
            raise InputError(
                "unsupported_model", f"{self._model} has no config.json. Push it in the transformers format."
            )
        config = self._object("config.json")
        auto_class(self._model, config)
        if quantization := quantization_of(config):
            try:
                quantization.require_portable(self._model)
            except InputError:
                raise self._quantized(quantization.label) from None
        elif "hf_quant_config.json" in self._names:  # NVIDIA's ModelOpt keeps its settings apart.
            raise self._quantized("modelopt")
        context = setting(config, "max_position_embeddings") or setting(config, "n_positions")
        if isinstance(context, int) and 0 < context <= _SHORTEST_CONTEXT:
            raise InputError(
                "context_too_small",
                f"{self._model} has a context of {context} tokens, which no prompt fits. Request a model with more.",
            )
        return config

    def template(self) -> str:
        """The text of the chat template, or of all of them if there are several."""
        tokenizer = self._object("tokenizer_config.json")
        self._check_vocabulary(tokenizer)
        template = tokenizer.get("chat_template")
        if _TEMPLATE in self._names:
            template = self._repo.read(self._commit, _TEMPLATE).decode(errors="replace")
        if not has_default_template(template := template or self._object(PROCESSOR_TEMPLATE).get("chat_template")):
            raise InputError(
                "no_chat_template",
                f"{self._model} has no chat template. Request its instruction-tuned variant, or add a {_TEMPLATE}.",
            )
        return str(template)

    def _quantized(self, label: str) -> InputError:
        return InputError(
            "unsupported_quantization",
            f"{self._model} is quantised ({label}), which this board cannot run. Request its unquantised weights, or "
            "serve it yourself and upload the results of `--backend openai`.",
        )

    def _check_vocabulary(self, tokenizer: dict[str, Any]) -> None:
        if "tokenizer.json" in self._names:
            return
        if tokenizer.get("auto_map"):
            raise InputError(
                "remote_code",
                f"The tokenizer of {self._model} needs code from its own repo, which is never run. {SERVE_IT}",
            )
        needs = {
            "tiktoken" if "tiktoken" in name else "sentencepiece"
            for name in self._names
            if name.endswith((".model", ".tiktoken"))
        }
        if needs and not self._names & _VOCABULARIES and not all(map(find_spec, needs)):
            raise InputError(
                "unsupported_model",
                f"{self._model} has no tokenizer.json, and this board cannot read its other tokenizer files. Save the "
                "tokenizer with `save_pretrained`, push it and request it again.",
            )

    def _object(self, name: str) -> dict[str, Any]:
        """A JSON file, which is empty if the repo lacks it."""
        data = self._repo.read(self._commit, name) if name in self._names else b"{}"
        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise InputError("unsupported_model", f"{name} in {self._model} is not a JSON object. Correct the file.")
        return value
