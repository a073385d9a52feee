"""Reading a model repo's metadata for vetting. A network fault is never reported as "not found"."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from huggingface_hub import ModelInfo, errors, get_hf_file_metadata, hf_hub_url
from huggingface_hub.utils import build_hf_headers, get_session, hf_raise_for_status

from submissions.settings import ServiceSettings
from submissions.store.hub_client import HUB_ERRORS, hub_api
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError

_MAX_FILE_BYTES = 16 * 2**20
_MAX_COMMIT_PAGES = 40


class ModelRepo:
    """One model repo on the Hub. Each call has a timeout, and none retries."""

    def __init__(self, settings: ServiceSettings, model: str) -> None:
        self.model = model
        self._api = hub_api(settings.hub_endpoint)
        self._timeout = settings.hub_timeout_seconds

    def info(self, revision: str | None = None) -> ModelInfo:
        with hub_errors(self.model, revision):
            return self._api.model_info(self.model, revision=revision, files_metadata=True, timeout=self._timeout)

    def read(self, commit: str, name: str) -> bytes:
        """A small file. `hf_hub_download` would keep a visitor waiting through its retries, and fill the cache."""
        url, data = self._url(commit, name), bytearray()
        with (
            hub_errors(self.model),
            get_session().stream("GET", url, headers=build_hf_headers(), timeout=self._timeout) as response,
        ):
            hf_raise_for_status(response)
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > _MAX_FILE_BYTES:
                    raise InputError("unsupported_model", f"{name} in {self.model} is over 16 MB. Correct the file.")
        return bytes(data)

    def size(self, commit: str, name: str) -> int:
        with hub_errors(self.model):
            return get_hf_file_metadata(self._url(commit, name), timeout=self._timeout).size or 0

    def refs(self) -> dict[str, str]:
        """The repo's own branches and tags, by full name, with their commits."""
        with hub_errors(self.model):
            found = self._get(f"{self._api.endpoint}/api/models/{self.model}/refs").json()
            return {ref["ref"]: ref["targetCommit"] for ref in (*found["branches"], *found["tags"])}

    def descends(self, tips: list[str], commit: str) -> bool:
        """Whether `commit` is in the history of any of `tips`, as far as a bounded search shows."""
        urls = [f"{self._api.endpoint}/api/models/{self.model}/commits/{quote(tip, safe='')}" for tip in tips]
        with hub_errors(self.model):
            for _ in range(_MAX_COMMIT_PAGES):
                if not urls:
                    break
                response = self._get(urls.pop(0))
                if any(entry["id"] == commit for entry in response.json()):
                    return True
                if following := response.links.get("next"):
                    urls.append(following["url"])
        return False

    def _url(self, commit: str, name: str) -> str:
        return hf_hub_url(self.model, name, revision=commit, endpoint=self._api.endpoint)

    def _get(self, url: str) -> Any:
        response = get_session().get(url, headers=build_hf_headers(), timeout=self._timeout)
        hf_raise_for_status(response)
        return response


@contextmanager
def hub_errors(model: str, revision: str | None = None) -> Iterator[None]:
    """Translate the library's errors into `InputError` (the model's fault) or `UnavailableError` (the Hub's)."""
    try:
        yield
    except ToolUseError:
        raise
    except errors.GatedRepoError:
        raise InputError(
            "gated",
            f"{model} is gated, and this board may not read it. Run it yourself with `tooluse1 run` and upload the "
            "file, or ask the operator to request access.",
        ) from None
    except (errors.RepositoryNotFoundError, errors.DisabledRepoError):
        raise not_found(model) from None
    except errors.RevisionNotFoundError:
        raise InputError(
            "revision_not_found", f"{model} has no revision {revision!r}. Name a branch, tag or commit, or none."
        ) from None
    except HUB_ERRORS as error:
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        refused = cause in ("HTTP 401", "HTTP 403")
        remedy = "The operator has to check HF_TOKEN." if refused else "Try again in a few minutes."
        raise UnavailableError(
            "hub_unreachable", f"The Hub gave no usable answer about {model} ({cause}). {remedy}"
        ) from error


def not_found(model: str) -> InputError:
    return InputError("model_not_found", f"{model} was not found on the Hub. Check the id, and that it is public.")
