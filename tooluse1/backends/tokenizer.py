"""Loads a checkpoint's tokenizer with its chat template, wherever the checkpoint keeps that."""

import json
from typing import Any

from tooluse1.backends.sources import Source
from tooluse1.core.errors import InputError

PROCESSOR_TEMPLATE = "chat_template.json"
"""Where models that also take images have kept their template. A tokenizer does not read it."""


def load_tokenizer(source: Source) -> Any:
    """The tokenizer of `source`, with no code from its repo. It may lack a template."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    try:
        tokenizer = AutoTokenizer.from_pretrained(source.location, revision=source.commit, trust_remote_code=False)
    except ValueError as error:
        # tokenizer.json describes a tokenizer fully, whatever class of its own the repo would wrap it in.
        if "trust_remote_code" not in str(error) or not source.has("tokenizer.json"):
            raise
        tokenizer = PreTrainedTokenizerFast.from_pretrained(source.location, revision=source.commit)
    if not getattr(tokenizer, "chat_template", None) and (path := source.file(PROCESSOR_TEMPLATE)):
        saved = json.loads(path.read_bytes())
        tokenizer.chat_template = saved.get("chat_template") if isinstance(saved, dict) else None
    return tokenizer


def has_default_template(template: object) -> bool:
    """Whether this `chat_template` is a template, or holds named ones of which one is the default."""
    if isinstance(template, list):
        return any(isinstance(named, dict) and named.get("name") == "default" for named in template)
    return bool(template.get("default") if isinstance(template, dict) else isinstance(template, str) and template)


def require_chat_template(tokenizer: Any, name: str) -> None:
    if not has_default_template(getattr(tokenizer, "chat_template", None)):
        raise InputError(
            "no_chat_template",
            f"{name} has no chat template, so it cannot be given a conversation. "
            "Use its instruction-tuned version, or add chat_template.jinja.",
        )
