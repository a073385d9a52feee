"""The deployment plan: idempotent steps that take the Hub from its current state to the desired one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile

from submissions.ops import deploy_files, eval_yaml
from submissions.settings import DATASET_PREFIX, ServiceSettings
from submissions.store import layout, open_store
from submissions.store.hub_client import HubRetryPolicy
from submissions.store.table import StoreTable
from tooluse1 import __version__
from tooluse1.core.errors import InputError, UnavailableError

STORE = "TOOLUSE1_STORE"
FREE_HARDWARE = "cpu-basic"
_SEED = "TOOLUSE1_SEED_RESULTS"
_NOT_A_BENCHMARK = (
    f"The Hub refused {eval_yaml.PATH}. The board works without it, but model cards will not show its scores. "
    "Ask Hugging Face to list the dataset and the framework `tooluse1`, and deploy again."
)


@dataclass(frozen=True, slots=True)
class DesiredState:
    """What the operator asked for."""

    space: str
    dataset: str | None
    """None keeps the Space's present one, or names a new one after the Space."""
    hardware: str | None
    """None changes nothing, and so spends nothing."""
    private: bool
    variables: Mapping[str, str]
    secrets: Mapping[str, str] = field(repr=False)
    files: Mapping[str, bytes] = field(repr=False)


@dataclass(frozen=True, slots=True)
class CurrentState:
    """What the Hub holds. The defaults describe a first deployment."""

    space_exists: bool = False
    files: Mapping[str, RepoFile] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: frozenset[str] = frozenset()
    hardware: str = FREE_HARDWARE
    dataset_exists: bool = False
    store_exists: bool = False
    eval_yaml: bytes | None = None
    hourly_prices: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class DeployStep:
    """One change on the Hub, with its description."""

    text: str
    run: Callable[[], object]
    if_refused: str | None = None
    """For a step that the board can do without: what to say if the Hub refuses it."""


def dataset_of(desired: DesiredState, variables: Mapping[str, str]) -> str:
    """The id of the dataset repo that the Space will use as its store."""
    present = variables.get(STORE, "")
    kept = present.removeprefix(DATASET_PREFIX).rstrip("/") if present.startswith(DATASET_PREFIX) else None
    return desired.dataset or kept or f"{desired.space}-results"


def read_state(api: HfApi, hub: HubRetryPolicy, settings: ServiceSettings, desired: DesiredState) -> CurrentState:
    """Read the Space and its dataset, and refuse either if it belongs to another app."""
    space, about = desired.space, dict[str, Any]()
    if hub.call(lambda: api.repo_exists(space, repo_type="space")):
        tree = hub.call(lambda: list(api.list_repo_tree(space, recursive=True, repo_type="space")))
        files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}
        if deploy_files.MARKER_FILE not in files and files.keys() - {".gitattributes", "README.md"}:
            raise InputError(
                "not_our_space", f"The Space {space} holds another app, and is left alone. Name a new one."
            )
        runtime = hub.call(lambda: api.get_space_runtime(space))
        about = {
            "space_exists": True,
            "files": files,
            "variables": {key: held.value for key, held in hub.call(lambda: api.get_space_variables(space)).items()},
            "secrets": frozenset(hub.call(lambda: api.get_space_secrets(space))),
            "hardware": runtime.requested_hardware or runtime.hardware or FREE_HARDWARE,
        }
    dataset = dataset_of(desired, about.get("variables", {}))
    if hub.call(lambda: api.repo_exists(dataset, repo_type="dataset")):
        root = {entry.path for entry in hub.call(lambda: list(api.list_repo_tree(dataset, repo_type="dataset")))}
        if layout.MARKER not in root and root - {".gitattributes", layout.CARD}:
            raise InputError("not_a_store", f"The dataset {dataset} holds other files. Name a new one with --dataset.")
        about |= {"dataset_exists": True, "store_exists": layout.MARKER in root}
        if eval_yaml.PATH in root:
            about["eval_yaml"] = open_store(DATASET_PREFIX + dataset, settings).read(eval_yaml.PATH)
    return CurrentState(**about, hourly_prices=_hourly_prices(api, hub))


def steps(
    api: HfApi, hub: HubRetryPolicy, settings: ServiceSettings, desired: DesiredState, current: CurrentState
) -> list[DeployStep]:
    """The steps that are needed, in order. Nothing is changed until they are run."""
    space, dataset = desired.space, dataset_of(desired, current.variables)
    variables = {STORE: DATASET_PREFIX + dataset, **desired.variables}
    visibility, planned = "private" if desired.private else "public", list[DeployStep]()

    def add(text: str, call: Callable[..., object], *arguments: Any, **options: Any) -> None:
        planned.append(DeployStep(text, partial(hub.call, partial(call, *arguments, **options))))

    creating = {"private": desired.private, "exist_ok": True}
    if not current.space_exists:
        text = f"create the {visibility} Space {space}"
        add(text, api.create_repo, space, repo_type="space", space_sdk="gradio", **creating)
    if not current.dataset_exists:
        add(f"create the {visibility} dataset {dataset}", api.create_repo, dataset, repo_type="dataset", **creating)
    if not current.store_exists:
        # The bundled results go in at the Space's first start.
        seed = ServiceSettings.from_env(
            {name: value for name, value in variables.items() if name == _SEED}
        ).seed_results
        store = open_store(DATASET_PREFIX + dataset, settings)
        planned.append(DeployStep(f"start a store in {dataset}", partial(StoreTable.open, store, seed=seed)))
    if tasks := eval_yaml.updated(current.eval_yaml):
        file = {"path_or_fileobj": tasks, "path_in_repo": eval_yaml.PATH, "repo_id": dataset, "repo_type": "dataset"}
        write = partial(hub.call, partial(api.upload_file, **file))
        planned.append(DeployStep(f"write {eval_yaml.PATH} in {dataset}", write, _NOT_A_BENCHMARK))
    for name, value in desired.secrets.items():
        add(f"set the secret {name}", api.add_space_secret, space, name, value)
    for name, value in variables.items():
        if current.variables.get(name) != value:
            add(f"set the variable {name}={value}", api.add_space_variable, space, name, value)
    changed, stale = deploy_files.difference(desired.files, current.files)
    if changed or stale:
        text = f"upload {len(changed)} files ({sum(map(len, changed.values())) / 2**20:.1f} MB)"
        add(f"{text} and delete {len(stale)}" if stale else text, _upload, api, space, changed, stale)
    # Last, so that nothing is billed for a Space whose other steps failed.
    if desired.hardware not in (None, current.hardware):
        text = f"move the Space from {current.hardware} to {desired.hardware}, {price(current, desired.hardware)}"
        add(text, api.request_space_hardware, space, desired.hardware)
    return planned


def price(current: CurrentState, hardware: str | None) -> str:
    """A clause that says what this hardware costs."""
    if hardware == FREE_HARDWARE:
        return "which has no hourly cost"
    hourly = current.hourly_prices.get(hardware or "")
    return f"which is billed{f' at ${hourly:.2f} an hour' if hourly else ''}, busy or idle"


def _hourly_prices(api: HfApi, hub: HubRetryPolicy) -> dict[str, float]:
    try:
        offers = hub.call(api.list_spaces_hardware)
    except UnavailableError:  # A price is worth showing, and not worth failing for.
        return {}
    per_hour = {"second": 3600, "minute": 60, "hour": 1}
    return {offer.name: offer.unit_cost_usd * per_hour.get(offer.unit_label, 0) for offer in offers}


def _upload(api: HfApi, space: str, changed: Mapping[str, bytes], stale: list[str]) -> None:
    """One commit, so that the Space never builds half of a version."""
    held = api.list_repo_files(space, repo_type="space") if stale else []  # An earlier try may have landed.
    additions = [CommitOperationAdd(path, data) for path, data in changed.items()]
    deletions = [CommitOperationDelete(path, is_folder=False) for path in stale if path in held]
    api.create_commit(space, [*additions, *deletions], commit_message=f"Deploy {__version__}", repo_type="space")
