"""Vetting: checking from the Hub's metadata, when a request is made, that a worker can evaluate the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import accumulate, takewhile
from typing import Any
from urllib.parse import unquote

from huggingface_hub import ModelInfo

from submissions.queue.capacity import Capacity
from submissions.queue.contents import INDEX, RUN_IT, Contents
from submissions.queue.model_repo import ModelRepo, not_found
from submissions.settings import GB, HUB_NAME, ServiceSettings
from submissions.store.records import Request
from tooluse1.backends.architectures import stored_dtype
from tooluse1.backends.quantization import quantization_of
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.text import well_formed

DTYPES = ("auto", "float32", "bfloat16", "float16")

_ID = re.compile(rf"(?!.*(?:--|\.\.|\.git$))(?:{HUB_NAME}/)?{HUB_NAME}", re.ASCII)
_URL = re.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/(?!(?:datasets|spaces|collections|papers|docs)/)"
    r"(?P<id>[^/?#]+(?:/[^/?#]+)?)"
    r"(?:/(?P<view>tree|blob|resolve|commit|commits)/(?P<path>[^?#]+))?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_REVISION = re.compile(r"(?!.*\.\.)\w[\w./+-]{0,199}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SMALL_FILES = (
    *("config.json", "generation_config.json", "chat_template.jinja", "chat_template.json", INDEX),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "tekken.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "*.model", "tokenizer.model.v*", "*.tiktoken"),
    "additional_chat_templates/*.jinja",
)
_ROOM_SHARE, _MOST_ROOM_GB = 0.2, 8
"""What a run needs beside its weights, for the key-value cache, activations and the runtime."""
_MAX_BRANCH_PARTS = 5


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
    quantization: str | None = None
    stored_dtype: str | None = None
    template_names_tools: bool | None = None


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
    from_address = not (revision or "").strip()
    model, revision = parse_model(text, revision)
    dtype = (dtype or "").strip() or "auto"
    if dtype not in DTYPES:
        raise InputError("invalid_dtype", f"There is no dtype {dtype[:40]!r}. Choose from: {', '.join(DTYPES)}.")
    repo = ModelRepo(settings, model)
    info = _head(repo, allow_private)
    model = repo.model = info.id
    if revision is not None:
        info = _pin_path(repo, info, revision) if from_address else _pin(repo, info, revision)
    commit = str(info.sha)
    sizes = {sibling.rfilename: sibling.size for sibling in info.siblings or []}

    contents = Contents(repo, commit, sizes)
    weights, config, template = contents.weights(), contents.config(), contents.template()
    parameters, weight_bytes, quantization = _parameters(info), None, quantization_of(config)
    if quantization or not parameters:
        weight_bytes = _weight_bytes(
            parameters, sum(sizes[name] or repo.size(commit, name) for name in weights), config
        )
    small = [
        name
        for name in sizes
        if any(name.count("/") == shape.count("/") and fnmatchcase(name, shape) for shape in _SMALL_FILES)
    ]
    vetted = VettedModel(
        model,
        commit,
        dtype,
        sorted(small) + weights,
        parameters,
        _license(info),
        weight_bytes,
        quantization=quantization.label if quantization else None,
        stored_dtype=stored if (stored := stored_dtype(config)) in DTYPES else None,
        template_names_tools="tools" in template,
    )
    reasons = [too_large(vetted, worker) for worker in sorted(workers) or [Capacity(settings.worker_memory_gb, True)]]
    if all(reasons):
        raise InputError("model_too_large", f"{reasons[-1]} Choose a smaller model or dtype, or {RUN_IT}.")
    return vetted


def half_precision_bytes(job: VettedModel | Request) -> int:
    """What the weights take in memory at 16 bits, or 0 if that is unknown."""
    return 2 * job.parameters if job.parameters and not job.quantization else job.weight_bytes or 0


def too_large(job: VettedModel | Request, worker: Capacity) -> str | None:
    """Why the model does not fit the worker, or None. "auto" counts as float32 on a CPU, and 16 bits on a GPU."""
    wide = job.dtype == "float32" or (job.dtype == "auto" and not worker.gpu)
    weights = half_precision_bytes(job) * (2 if wide else 1) / GB
    if (needed := weights + min(weights * _ROOM_SHARE, _MOST_ROOM_GB)) <= worker.memory_gb:
        return None
    return (
        f"{job.model} is too large: its weights need {weights:.3g} GB of memory{' in float32' * wide}, and the "
        f"worker has {worker.memory_gb:.3g} GB, where it takes {needed:.3g} GB with room to run."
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
        model, revision = url["id"], revision or _revision_in(url["view"], url["path"])
    elif model.count("/") == 2:
        model = model.removesuffix("/")
    if not _ID.fullmatch(model):
        raise InputError(
            "invalid_model",
            f"{text[:100]!r} is not a Hub model id. Write it as ORG/NAME, or paste the address of the model's page.",
        )
    if revision is not None and (not _REVISION.fullmatch(revision) or re.match(r"refs/(?!heads/|tags/)", revision)):
        raise _foreign(model, revision)
    return model, revision


def _revision_in(view: str | None, path: str | None) -> str | None:
    """An address does not say where a branch with slashes ends and a folder begins, so this may include folders."""
    if not (view and path):
        return None
    first, *rest = unquote(path).strip("/").split("/")
    rest = rest[:-1] if view.lower() in ("blob", "resolve") else rest
    return "/".join([first, *takewhile(re.compile(r"\w[\w.+-]*").fullmatch, rest)][:_MAX_BRANCH_PARTS])


def _pin_path(repo: ModelRepo, head: ModelInfo, path: str) -> ModelInfo:
    """Pin the shortest beginning of `path` that is a revision."""
    *shorter, _ = accumulate(path.split("/"), lambda start, part: f"{start}/{part}")
    for revision in shorter:
        try:
            return _pin(repo, head, revision)
        except InputError as error:
            if error.code != "revision_not_found":
                raise
    return _pin(repo, head, path)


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


def _weight_bytes(parameters: int | None, stored: int, config: dict[str, Any]) -> int:
    """What the weights take in memory at 16 bits, given the bytes of their files."""
    if (quantization := quantization_of(config)) is None:
        return stored // 2 if stored_dtype(config) == "float32" else stored
    if not quantization.expanded:
        return stored
    # For packed weights the Hub may count the containers. The files then say more: they are mostly such weights.
    counted = parameters is not None and (quantization.bits >= 8 or parameters >= stored)
    return 2 * parameters if parameters and counted else stored * 16 // quantization.bits


def _parameters(info: ModelInfo) -> int | None:
    total = info.safetensors.total if info.safetensors else None
    return total if type(total) is int and 0 < total < 2**63 else None


def _license(info: ModelInfo) -> str | None:
    tagged = [tag.removeprefix("license:") for tag in info.tags or [] if tag.startswith("license:")]
    found = getattr(info.card_data, "license", None) or tagged
    return well_formed(", ".join(map(str, found)) if isinstance(found, list) else str(found))[:200] or None
