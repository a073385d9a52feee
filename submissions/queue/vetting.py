"""Vetting: checking from the Hub's metadata, when a request is made, that a worker can evaluate the model."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from huggingface_hub import ModelInfo

from submissions.queue.capacity import Capacity
from submissions.queue.model_repo import ModelRepo, not_found
from submissions.settings import GB, HUB_NAME, ServiceSettings
from submissions.store.records import Request
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.text import well_formed

DTYPES = ("auto", "float32", "bfloat16", "float16")

_ID = re.compile(rf"(?!.*(?:--|\.\.|\.git$))(?:{HUB_NAME}/)?{HUB_NAME}", re.ASCII)
_URL = re.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/(?!(?:datasets|spaces|collections|papers|docs)/)"
    r"(?P<id>[^/?#]+(?:/[^/?#]+)?)"
    r"(?:/(?:tree|blob|resolve|commit|commits)/(?P<revision>refs/[^/]+/[^/?#]+|[^/?#]+)[^?#]*)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_REVISION = re.compile(r"(?!.*\.\.)\w[\w./+-]{0,199}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_INDEX, _WEIGHTS = "model.safetensors.index.json", "model.safetensors"
_SMALL_FILES = (
    *("config.json", "generation_config.json", "chat_template.jinja", "chat_template.json", _INDEX),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "tekken.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "*.model", "tokenizer.model.v*", "*.tiktoken"),
)
_RUN_IT = "run it yourself with `tooluse1 run` and upload the file"


@dataclass(frozen=True, slots=True)
class VettedModel:
    """A model that passed vetting, pinned to a commit, with the files to download."""

    model: str
    """As the Hub spells it."""
    revision: str
    dtype: str
    files: list[str]
    parameters: int | None
    license: str | None
    weight_bytes: int | None = None


def vet(
    settings: ServiceSettings,
    text: str,
    revision: str | None,
    dtype: str | None,
    *,
    allow_private: bool,
    workers: Sequence[Capacity] = (),
) -> VettedModel:
    """Check the model that `text` names and pin it to a commit, or raise `InputError` with the reason.

    It has to fit one of `workers` or, without any, a GPU of `settings.worker_memory_gb`.
    """
    model, revision = parse_model(text, revision)
    dtype = (dtype or "").strip() or "auto"
    if dtype not in DTYPES:
        raise InputError("invalid_dtype", f"There is no dtype {dtype[:40]!r}. Choose from: {', '.join(DTYPES)}.")
    repo = ModelRepo(settings, model)
    info = _head(repo, allow_private)
    model = repo.model = info.id
    if revision is not None:
        info = _pin(repo, info, revision)
    commit = str(info.sha)
    sizes = {sibling.rfilename: sibling.size for sibling in info.siblings or []}

    weights = _weights(repo, commit, set(sizes))
    config = _check_code_and_template(repo, commit, set(sizes))
    parameters, weight_bytes = _parameters(info), None
    if not parameters:
        weight_bytes = sum(sizes[name] or repo.size(commit, name) for name in weights)
        weight_bytes //= 2 if (config.get("dtype") or config.get("torch_dtype")) == "float32" else 1
    small = [name for name in sizes if "/" not in name and any(fnmatchcase(name, shape) for shape in _SMALL_FILES)]
    vetted = VettedModel(model, commit, dtype, sorted(small) + weights, parameters, _license(info), weight_bytes)
    reasons = [too_large(vetted, worker) for worker in sorted(workers) or [Capacity(settings.worker_memory_gb, True)]]
    if all(reasons):
        raise InputError("model_too_large", f"{reasons[-1]} Choose a smaller model or dtype, or {_RUN_IT}.")
    return vetted


def too_large(job: VettedModel | Request, worker: Capacity) -> str | None:
    """Why the weights do not fit the worker, or None. A CPU runs "auto" in float32, and a GPU in 16 bits."""
    wide = job.dtype == "float32" or (job.dtype == "auto" and not worker.gpu)
    needed = (2 * job.parameters if job.parameters else job.weight_bytes or 0) * (2 if wide else 1)
    if needed <= worker.memory_gb * GB:
        return None
    return (
        f"{job.model} is too large: its weights need {needed / GB:.3g} GB of memory{' in float32' * wide}, and the "
        f"worker has {worker.memory_gb:.3g} GB."
    )


def describe(settings: ServiceSettings, model: str, *, allow_private: bool) -> tuple[int | None, str | None]:
    """A model's parameter count and licence, in one call and whether or not a worker could load it."""
    info = _head(ModelRepo(settings, model), allow_private)
    return _parameters(info), _license(info)


def is_hub_id(text: str) -> bool:
    """Whether this could be a Hub id. The harness names a model that was run from a folder `local/NAME`."""
    return bool(_ID.fullmatch(text)) and not text.startswith("local/")


def parse_model(text: str, revision: str | None) -> tuple[str, str | None]:
    """A Hub id and a revision, from an id or the address of a model's page. Nothing here looks at the disk."""
    model, revision = text.strip(), (revision or "").strip() or None
    if url := _URL.fullmatch(model):
        model, revision = url["id"], revision or (url["revision"] and unquote(url["revision"]))
    if not _ID.fullmatch(model):
        raise InputError(
            "invalid_model",
            f"{text[:100]!r} is not a Hub model id. Write it as ORG/NAME, or paste the address of the model's page.",
        )
    if revision is not None and (not _REVISION.fullmatch(revision) or re.match(r"refs/(?!heads/|tags/)", revision)):
        raise _foreign(model, revision)
    return model, revision


def _head(repo: ModelRepo, allow_private: bool) -> ModelInfo:
    info = repo.info()
    # The operator's token may see private repos, and a visitor must not learn of them.
    if info.disabled or (info.private and not allow_private):
        raise not_found(repo.model)
    if not _COMMIT.fullmatch(str(info.sha)) or not _ID.fullmatch(str(info.id)):
        raise UnavailableError(
            "hub_unreachable", f"The Hub named no commit for {repo.model}. Try again in a few minutes."
        )
    return info


def _pin(repo: ModelRepo, head: ModelInfo, revision: str) -> ModelInfo:
    if revision.lower() == head.sha:
        return head
    info = repo.info(revision)
    if info.sha == head.sha:
        return head
    # The Hub resolves any commit that it holds, a pull request's included, so resolving proves nothing.
    tips = list(dict.fromkeys([str(head.sha), *repo.refs().values()]))
    if info.sha not in tips and not repo.descends(tips, str(info.sha)):
        raise _foreign(repo.model, revision)
    return info


def _foreign(model: str, revision: str) -> InputError:
    return InputError(
        "invalid_revision",
        f"The revision {revision[:100]!r} is not on a branch or tag of {model}. Anyone can put other weights in a "
        "pull request, so name one of the repo's own branches or tags.",
    )


def _weights(repo: ModelRepo, commit: str, names: set[str]) -> list[str]:
    if "adapter_config.json" in names:
        raise InputError(
            "unsupported_model", f"{repo.model} is an adapter. Merge it into its base and request that, or {_RUN_IT}."
        )
    if _WEIGHTS in names:
        return [_WEIGHTS]
    if _INDEX not in names:
        raise InputError(
            "no_safetensors",
            f"{repo.model} has no safetensors weights, and the worker loads no other kind. Save the model with "
            "`save_pretrained`, push it and request it again.",
        )
    shards = _read_object(repo, commit, _INDEX).get("weight_map")
    listed = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not listed or not all(name in names and name.endswith(".safetensors") for name in listed):
        raise InputError(
            "no_safetensors", f"{_INDEX} in {repo.model} names safetensors files that are missing. Push every shard."
        )
    return listed


def _check_code_and_template(repo: ModelRepo, commit: str, names: set[str]) -> dict[str, Any]:
    """Returns the model's configuration."""
    if "config.json" not in names:
        raise InputError("unsupported_model", f"{repo.model} has no config.json. Push it in the transformers format.")
    config = _read_object(repo, commit, "config.json")
    tokenizer = _read_object(repo, commit, "tokenizer_config.json") if "tokenizer_config.json" in names else {}
    if config.get("auto_map") or tokenizer.get("auto_map"):
        raise InputError(
            "remote_code",
            f"{repo.model} asks for remote code (`auto_map`), which the worker never runs. Remove that entry if "
            "transformers supports the model, or serve it yourself and upload the results of `--backend openai`.",
        )
    if "chat_template.jinja" not in names and not tokenizer.get("chat_template"):
        raise InputError(
            "no_chat_template",
            f"{repo.model} has no chat template. Request its instruction-tuned variant, or add a chat_template.jinja.",
        )
    if config.get("is_encoder_decoder") is True:
        raise InputError(
            "unsupported_model",
            f"{repo.model} is an encoder-decoder, and the worker loads causal language models only. Serve it yourself "
            "and upload the results of `--backend openai`.",
        )
    return config


def _read_object(repo: ModelRepo, commit: str, name: str) -> dict[str, Any]:
    data = repo.read(commit, name)
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError("unsupported_model", f"{name} in {repo.model} is not a JSON object. Correct the file.")
    return value


def _parameters(info: ModelInfo) -> int | None:
    total = info.safetensors.total if info.safetensors else None
    return total if type(total) is int and 0 < total < 2**63 else None


def _license(info: ModelInfo) -> str | None:
    tagged = [tag.removeprefix("license:") for tag in info.tags or [] if tag.startswith("license:")]
    found = getattr(info.card_data, "license", None) or tagged
    return well_formed(", ".join(map(str, found)) if isinstance(found, list) else str(found))[:200] or None
