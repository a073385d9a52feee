"""Whether a deployment's secrets and hardware fit its settings. A problem needs fixing; a note is worth knowing."""

from collections.abc import Iterator

from huggingface_hub import HfApi

from submissions.ops import deploy_files
from submissions.ops.deploy_plan import CurrentState, DesiredState, dataset_of, price
from submissions.store.hub_client import HubRefusal, HubRetryPolicy
from tooluse1.core.errors import InputError


def require_writer(api: HfApi, hub: HubRetryPolicy, token: str, name: str, repos: list[str]) -> None:
    """Refuse a token that plainly cannot write to `repos`. What a fine-grained one may do shows only in use."""
    try:
        me = hub.call(lambda: api.whoami(token))
    except HubRefusal:
        raise InputError("bad_token", f"The Hub does not accept {name}. Make a new one with write access.") from None
    role = ((me.get("auth") or {}).get("accessToken") or {}).get("role")
    if role == "read":
        raise InputError("bad_token", f"Only reading is allowed with {name}. Make one with write access.")
    if role == "fineGrained" or me.get("orgs") is None:
        return
    owners = {me["name"].lower(), *(org["name"].lower() for org in me["orgs"])}
    for repo in repos:
        if repo.split("/")[0].lower() not in owners:
            raise InputError("bad_token", f"{me['name']}, who owns {name}, cannot write to {repo}. Check the name.")


def problems(desired: DesiredState, current: CurrentState) -> Iterator[str]:
    """A sentence for each thing that the operator has to fix."""
    variables, secrets = {**current.variables, **desired.variables}, {*current.secrets, *desired.secrets}
    yield from deploy_files.card_problems(desired.files)
    if "HF_TOKEN" not in secrets:
        yield (
            f"The Space has no HF_TOKEN secret, so it cannot write to {dataset_of(desired, current.variables)}. "
            "Add one in its settings, or repeat this with --secret HF_TOKEN."
        )
    for name in filter(is_secret, current.variables):
        yield f"{name} is a variable of the Space, which anyone can read. Change its value, and make it a secret."
    simulator = {"TOOLUSE1_USER_MODEL", "TOOLUSE1_USER_BASE_URL"}
    if len(missing := simulator - secrets - variables.keys()) == 1:
        yield f"The user simulator needs {missing.pop()} too, or the Space will not start."
    if variables.get("TOOLUSE1_EXECUTOR") == "ray":
        yield "A Space reaches ports 80, 443 and 8080 only. Set the executor to none, and run a worker beside Ray."
    if (desired.hardware or current.hardware).startswith("zero-"):
        yield "ZeroGPU lends a GPU for a minute at a time, which no evaluation fits. Choose other --hardware."


def notes(desired: DesiredState, current: CurrentState) -> Iterator[str]:
    """A sentence for each thing that the operator should know, such as what is billed."""
    variables, hardware = {**current.variables, **desired.variables}, desired.hardware or current.hardware
    executor, on_cpu = variables.get("TOOLUSE1_EXECUTOR", "local"), hardware.startswith("cpu-")
    yield f"The Space runs on {hardware}, {price(current, hardware)}."
    if executor == "local" and on_cpu:
        yield "Requests run on its CPU, which suits small models only. --set TOOLUSE1_EXECUTOR=hf-jobs rents GPUs."
    if executor != "local" and not on_cpu:
        yield f"Its GPU stays idle with TOOLUSE1_EXECUTOR={executor}. --hardware cpu-basic would do."
    if executor == "hf-jobs":
        hours = variables.get("TOOLUSE1_GPU_HOURS_PER_DAY")
        limit = (
            f"up to {hours} hours a day" if hours else "with no limit. Set one with --set TOOLUSE1_GPU_HOURS_PER_DAY=N"
        )
        yield f"Visitors' requests and uploads rent GPUs at your cost, {limit}."
    if executor == "none":
        yield "Requests wait for a worker that you start elsewhere, with `python -m submissions worker`."


def is_secret(name: str) -> bool:
    """Whether a variable of this name must not be public."""
    return name.endswith(("_TOKEN", "_KEY", "_SECRET", "_PASSWORD")) or name in (
        "TOOLUSE1_USER_BASE_URL",
        "RAY_ADDRESS",
    )
