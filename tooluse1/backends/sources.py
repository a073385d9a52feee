"""Where a checkpoint comes from: a folder, or a Hub repo pinned to one commit."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from huggingface_hub import errors as hub_errors
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_OFFLINE
from huggingface_hub.utils import validate_repo_id

from tooluse1.core.errors import InputError, UnavailableError

ADAPTER_CONFIG = "adapter_config.json"
_WHOLE_WEIGHTS = (
    "model.safetensors.index.json",
    "model.safetensors",
    "pytorch_model.bin.index.json",
    "pytorch_model.bin",
)


@dataclass(frozen=True, slots=True)
class Source:
    location: str
    """What `from_pretrained` is given."""
    name: str
    """What a results file may say: never a path."""
    commit: str | None
    """None for a folder."""
    adapter: dict[str, Any] | None
    """The PEFT configuration, if this is an adapter and not a whole model."""
    unused_adapter: bool = field(default=False, kw_only=True)
    """Whether an adapter's files lie beside whole weights, as they do after a merge into the same folder."""

    def file(self, filename: str) -> Path | None:
        """The file on this machine, downloaded if need be, or None if the checkpoint has none of that name."""
        if self.commit is None:
            return path if (path := Path(self.location) / filename).is_file() else None
        # A commit never changes, so what the cache knows of it needs no connection.
        if (cached := try_to_load_from_cache(self.location, filename, revision=self.commit)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        with _hub_errors(self.location, self.commit):
            return _download(self.location, filename, self.commit)

    def has(self, filename: str) -> bool:
        return self.file(filename) is not None

    def describe(self) -> dict[str, Any]:
        return {"id": self.name} | ({"revision": self.commit} if self.commit else {"fingerprint": self._fingerprint()})

    def _fingerprint(self) -> str:
        """Tells two folders of one name apart, from samples spread over their weights."""
        found = sorted(Path(self.location).glob("*model*"))
        return fingerprint(path for path in found if path.suffix in (".safetensors", ".bin"))


def fingerprint(paths: Iterable[Path]) -> str:
    """A short hash of samples spread over these files."""
    digest = hashlib.sha256()
    for path in paths:
        size = path.stat().st_size
        with path.open("rb") as file:
            for offset in range(0, size, max(4096, size // 1024)):
                file.seek(offset)
                digest.update(file.read(4096))
    return digest.hexdigest()[:16]


def locate(model: str, revision: str | None) -> Source:
    folder = Path(model).expanduser()
    if folder.is_dir():
        if revision is not None:
            raise InputError("invalid_option", f"{model} is a folder, which has no revisions. Leave out --revision.")
        config = next((path for name in ("config.json", ADAPTER_CONFIG) if (path := folder / name).is_file()), None)
        location, name = str(folder), f"local/{folder.resolve().name}"
    else:
        try:
            validate_repo_id(model)
        except ValueError:
            raise InputError(
                "model_not_found", f"{model} is neither a folder nor a Hub id. Give a model's folder, or ORG/NAME."
            ) from None
        with _hub_errors(model, revision):
            config = _download(model, "config.json", revision) or _download(model, ADAPTER_CONFIG, revision)
        if config is None and HF_HUB_OFFLINE:
            raise UnavailableError("hub_unreachable", f"{model} is not in the cache. Unset HF_HUB_OFFLINE to get it.")
        location = name = model
    if config is None:
        raise InputError(
            "unsupported_model",
            f"{model} has neither config.json nor {ADAPTER_CONFIG}. Give a transformers checkpoint or a PEFT adapter; "
            "for GGUF, download one file and give its path.",
        )
    # The cache names a snapshot's folder after its commit.
    commit = None if folder.is_dir() else config.parent.name
    source, adapter = Source(location, name, commit, None), None
    with suppress(UnavailableError):  # Whole weights in the cache run without the Hub.
        adapter = source.file(ADAPTER_CONFIG)
    if adapter is None:
        return source
    if config.name != ADAPTER_CONFIG and any(map(source.has, _WHOLE_WEIGHTS)):
        return replace(source, unused_adapter=True)
    return replace(source, adapter=_read_adapter(adapter))


def _read_adapter(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except ValueError:
        config = None
    if not isinstance(config, dict) or not config.get("base_model_name_or_path"):
        raise InputError(
            "unsupported_model", f'{ADAPTER_CONFIG} names no base model. Set its "base_model_name_or_path".'
        )
    return config


def _download(repo: str, filename: str, revision: str | None) -> Path | None:
    if HF_HUB_OFFLINE:
        cached = try_to_load_from_cache(repo, filename, revision=revision)
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hf_hub_download(repo, filename, revision=revision))
    except hub_errors.RemoteEntryNotFoundError:
        return None


@contextmanager
def _hub_errors(repo: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except hub_errors.GatedRepoError:
        raise InputError(
            "gated", f"{repo} is gated. Accept its terms on its Hub page, then sign in with `hf auth login`."
        ) from None
    except hub_errors.RevisionNotFoundError:
        raise InputError(
            "model_not_found", f"{repo} has no revision {revision!r}. Give one of its branches, tags or commits."
        ) from None
    except hub_errors.RepositoryNotFoundError:
        raise InputError(
            "model_not_found",
            f"There is no folder or Hub model {repo}. Check the spelling; for a private model, run `hf auth login`.",
        ) from None
    except (hub_errors.HfHubHTTPError, hub_errors.LocalEntryNotFoundError) as error:
        raise UnavailableError(
            "hub_unreachable",
            f"The Hub did not serve {repo} ({type(error.__cause__ or error).__name__}). "
            "Check the model id, the connection and HF_ENDPOINT, or give a folder.",
        ) from error
