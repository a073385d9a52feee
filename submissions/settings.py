"""What an operator can set. The field `poll_seconds` is read from TOOLUSE1_POLL_SECONDS, and so on."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

import psutil
from huggingface_hub import constants
from platformdirs import user_cache_path, user_data_path
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from tooluse1.core.errors import InputError
from tooluse1.results.reading import Limits

GB = 2**30
DATASET_PREFIX = "hf://datasets/"
HUB_NAME = r"\w(?:[\w.-]{0,94}\w)?"
"""The pattern of either half of a Hub repo's id."""


def _machine_memory_gb() -> float:
    """A container sees its host's memory, so its own limit counts too."""
    sizes = [psutil.virtual_memory().total]
    for name in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        try:
            sizes.append(int(Path(name).read_text(encoding="ascii")))
        except (OSError, ValueError):
            continue
    return min(sizes) / GB


class ServiceSettings(BaseModel):
    """The settings of the store, the queue and the worker. docs/operating.md explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    store: str = Field(default_factory=lambda: str(user_data_path("tooluse1", appauthor=False) / "store"))
    seed_results: bool = True
    executor: Literal["local", "ray", "hf-jobs", "none"] = "local"
    poll_seconds: float = Field(30, gt=0, le=86_400)
    work_dir: Path = Field(default_factory=lambda: user_cache_path("tooluse1", appauthor=False) / "worker")

    max_file_mb: float = Field(64, gt=0, le=2**20)
    max_output_kb: float = Field(256, gt=0, le=2**30)
    max_json_depth: int = Field(64, ge=4, le=200)
    uploads_per_day: int = Field(20, ge=0)
    requests_per_day: int = Field(5, ge=0)
    commits_per_hour: int = Field(100, ge=2)

    worker_memory_gb: float = Field(default_factory=_machine_memory_gb, gt=0)
    job_memory_gb: float = Field(default_factory=lambda: 0.9 * _machine_memory_gb(), gt=0)
    job_hours: float = Field(12, gt=0)
    job_attempts: int = Field(3, ge=1)
    job_restarts: int = Field(10, ge=0)
    retry_seconds: float = Field(60, ge=0)
    lease_seconds: float = Field(1800, gt=0)
    progress_seconds: float = Field(2, gt=0)
    download_budget_gb: float = Field(30, gt=0)
    gpu_hours_per_day: float | None = Field(None, ge=0)
    replay_uploads: bool = True
    replay_bundled: bool = False
    fresh_cases: bool = True

    jobs_flavor: str = Field("l4x1", max_length=64)
    jobs_image: str | None = None
    jobs_namespace: str | None = None
    ray_address: str | None = Field(None, repr=False)

    user_model: str | None = Field(None, max_length=256)
    user_base_url: str | None = Field(None, repr=False)
    user_api_key: SecretStr = SecretStr("")

    hub_timeout_seconds: float = Field(15, gt=0, le=3600)
    hub_endpoint: str | None = None
    hub_cache: Path = Field(default_factory=lambda: Path(constants.HF_HUB_CACHE).absolute())

    @field_validator("work_dir", "hub_cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> Self:
        """Read and check the environment's variables. An error names the variable at fault."""
        values = {name: value for name in cls.model_fields if (value := environ.get(variable(name), "").strip())}
        if environ.get("SPACE_ID"):  # A public board leads with checked rows, so it checks the ones that it opens with.
            values.setdefault("replay_bundled", "1")
        _check_simulator(values)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            raise InputError(
                "invalid_setting",
                f"{variable(name)}={values[name]!r} is not valid. {problem['msg']}. Correct it or unset it.",
            ) from None

    @property
    def dataset_id(self) -> str | None:
        """ORG/NAME if the store is a dataset repo on the Hub, and None if it is a folder."""
        return self.store.removeprefix(DATASET_PREFIX).strip("/") if self.store.startswith(DATASET_PREFIX) else None

    @property
    def max_file_bytes(self) -> int:
        return int(self.max_file_mb * 2**20)

    @property
    def limits(self) -> Limits:
        return Limits(self.max_file_bytes, int(self.max_output_kb * 2**10), self.max_json_depth)


Settings = ServiceSettings  # The released name.


def _check_simulator(values: Mapping[str, str]) -> None:
    """Fail at start-up, not hours into a job. The address and the key are secrets, so neither is quoted."""
    if not {"user_model", "user_base_url"} & values.keys():
        return
    from tooluse1.backends.openai.endpoint import Endpoint

    for name in ("user_model", "user_base_url"):
        if name not in values:
            raise InputError("invalid_setting", f"The user simulator needs {variable(name)} too. Set it.")
    try:
        Endpoint(values["user_base_url"], values.get("user_api_key"), 1, "chat/completions").close()
    except InputError as error:
        name = "user_api_key" if error.code == "bad_key" else "user_base_url"
        raise InputError("invalid_setting", f"{variable(name)} is not valid. {error.message}") from None


def variable(field: str) -> str:
    """The environment variable that a field of `ServiceSettings` is read from."""
    others = {"hub_endpoint": "HF_ENDPOINT", "hub_cache": "HF_HUB_CACHE", "ray_address": "RAY_ADDRESS"}
    return others.get(field, f"TOOLUSE1_{field.upper()}")
