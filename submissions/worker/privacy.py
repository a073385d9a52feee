"""Keeping secrets out of the process that runs a model, and out of the reasons and logs that are published."""

import os
import re
import sys
import tempfile
from pathlib import Path

import tooluse1
from submissions.settings import ServiceSettings
from tooluse1.core.secrets import mask
from tooluse1.core.text import well_formed

_SECRET = re.compile(r"TOKEN(?!IZER)|SECRET|KEY|PASSW|CREDENTIAL|AUTH(?!OR_)|COOKIE|USER_BASE_URL", re.IGNORECASE)
_HUBS = re.compile(r"HF_|HUGGING_?FACE_")
# A list of what may pass, because a Space's secrets can have any name.
_NEEDED = re.compile(
    r"PATH|PATHEXT|HOME|USER|USERNAME|LOGNAME|USERPROFILE|LANG|TZ|TMP|TEMP|TMPDIR|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC"
    r"|(LOCAL)?APPDATA|VIRTUAL_ENV|CONDA_PREFIX|CPU_CORES|TOOLUSE1_PACKS|(PYTHON|LC_|XDG_|LD_|DYLD_|CUDA_|CUBLAS_|NVIDIA_"
    r"|HIP_|ROCM_|ROCR_|HSA_|OMP_|MKL_|KMP_|OPENBLAS_|ONEDNN_|MALLOC_|PYTORCH_|TORCH|TRITON_|TOKENIZERS_|PROCESSOR_).*",
    re.IGNORECASE,
)
_SOURCE_ROOT = Path(tooluse1.__file__).resolve().parents[1]
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")
_URL = re.compile(r"https?://(?!(?:huggingface\.co|github\.com|pytorch\.org)/[^\s?]*(?:\s|$))\S+")


def download_environment(settings: ServiceSettings) -> dict[str, str]:
    """The downloader's environment: everything that a network may need, and of the secrets only the Hub's."""
    kept = {name: value for name, value in os.environ.items() if _HUBS.match(name) or not _SECRET.search(name)}
    environment = kept | _common(settings)
    if settings.hub_endpoint:
        environment["HF_ENDPOINT"] = settings.hub_endpoint
    # A blob shared between repos could not be evicted with its model.
    return environment | {"HF_HUB_DISABLE_SHARED_BLOBS": "1"}


def driver_environment(settings: ServiceSettings) -> dict[str, str]:
    """For the process that talks to a Ray cluster: of the secrets, only Ray's own."""
    kept = {name: value for name, value in os.environ.items() if name.startswith("RAY_") or not _SECRET.search(name)}
    # Under `uv run`, Ray would upload the driver's whole folder to the cluster.
    return {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"} | kept | _common(settings)


def model_environment(settings: ServiceSettings, folder: Path) -> dict[str, str]:
    """The environment of the process that runs a model: offline, from an allowlist, and with no secrets."""
    kept = {name: value for name, value in os.environ.items() if _NEEDED.fullmatch(name) and not _SECRET.search(name)}
    # A harmless name can hold a secret too, such as a package index's address with a password in it.
    kept = {name: value for name, value in kept.items() if name.upper() == "PATH" or mask(value) == value}
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "hf-home"), "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    # The job shares its cores with the site, and threads that spin while they wait then make it several times slower.
    sharing = {"OMP_WAIT_POLICY": "PASSIVE"}
    return sharing | kept | _common(settings) | offline | {"DISABLE_SAFETENSORS_CONVERSION": "1"}


def _common(settings: ServiceSettings) -> dict[str, str]:
    """A job runs in a folder of its own, so paths are made absolute, and a checkout has to be named."""
    search = [str(Path(entry).absolute()) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    if _SOURCE_ROOT.name not in ("site-packages", "dist-packages"):
        search.insert(0, str(_SOURCE_ROOT))
    environment = {
        "PYTHONPATH": os.pathsep.join(search),
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "NO_COLOR": "1",
        "HF_HUB_CACHE": str(settings.hub_cache),
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    }
    if packs := os.environ.get("TOOLUSE1_PACKS"):
        environment["TOOLUSE1_PACKS"] = str(Path(packs).expanduser().absolute())
    if listed := tooluse1.suites.listed_files():
        environment[tooluse1.suites.VARIABLE] = os.pathsep.join(map(str, listed))
    return environment


def scrub(text: str, settings: ServiceSettings) -> str:
    """`text` without credentials, private addresses, this machine's folders or terminal codes."""
    text = _CONTROL.sub("", well_formed(text).replace("\r\n", "\n").replace("\r", "\n"))
    for name, value in os.environ.items():
        if _SECRET.search(name) and len(value) >= 6:
            text = text.replace(value, "[hidden]")
    text = _URL.sub("[address]", mask(text))
    folders = [settings.work_dir, settings.hub_cache, settings.store, _SOURCE_ROOT, sys.prefix, sys.base_prefix]
    folders += [os.path.expanduser("~"), tempfile.gettempdir()]  # noqa: PTH111 (`Path.home` raises without a home)
    for folder in sorted(map(str, folders), key=len, reverse=True):
        if Path(folder).is_absolute() and Path(folder).name:
            text = re.sub(rf"(?<![\w.-]){re.escape(folder)}(?![\w-])", "...", text)
    return text
