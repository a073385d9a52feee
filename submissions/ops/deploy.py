"""`python -m submissions deploy`: put this checkout on a Space, over a dataset as its store."""

import os
import re
from typing import Annotated

import typer
from huggingface_hub import HfApi, SpaceHardware, get_token

from submissions.ops import deploy_checks, deploy_files, deploy_plan
from submissions.ops.deploy_plan import STORE, CurrentState, DeployStep, DesiredState
from submissions.settings import DATASET_PREFIX, ServiceSettings, variable
from submissions.store import open_store
from submissions.store.hub_client import HubRefusal, HubRetryPolicy, hub_api
from tooluse1.cli.output import say
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.secrets import mask

_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]{0,63}")
_UPLOAD_SECONDS = 120


def deploy(
    space: Annotated[
        str | None, typer.Argument(metavar="[ORG/NAME]", help="The Space. By default, the dataset's name.")
    ] = None,
    dataset: Annotated[
        str | None,
        typer.Option(
            metavar="ORG/NAME", help="The store. By default TOOLUSE1_STORE, the Space's own, or NAME-results."
        ),
    ] = None,
    hardware: Annotated[
        str | None, typer.Option(help="Such as l4x1. Without this, no paid hardware is asked for.")
    ] = None,
    variables: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A public setting of the Space.")
    ] = None,
    secrets: Annotated[
        list[str] | None,
        typer.Option("--secret", metavar="NAME[=FROM]", help="A secret, copied from the variable NAME, or FROM, here."),
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Whatever is created is private.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be done, and change nothing.")] = False,
) -> None:
    """Create or update a Space and its dataset. Exits 1 if a secret or the hardware needs attention."""
    settings, token = ServiceSettings.from_env(), get_token()
    dataset = dataset or (settings.store if settings.store.startswith(DATASET_PREFIX) else None)
    dataset = dataset and _repo(dataset.removeprefix(DATASET_PREFIX), "The dataset")
    if not (space := space or dataset):
        raise InputError("bad_flag", "Name the Space: python -m submissions deploy ORG/NAME")
    secret_values = dict(_secret(text, token) for text in secrets or ())
    desired = DesiredState(
        space=_repo(space, "The Space"),
        dataset=dataset,
        hardware=hardware and _hardware(hardware),
        private=private,
        variables=dict(map(_variable, variables or ())),
        secrets=secret_values,
        files=deploy_files.collect(deploy_files.CHECKOUT, [token or "", *secret_values.values()]),
    )
    # The other half of the simulator's settings may be on the Space already.
    ServiceSettings.from_env(
        {name: value for name, value in desired.variables.items() if name != variable("user_model")}
    )

    api = hub_api(settings.hub_endpoint, token)
    hub, problems = HubRetryPolicy(settings.hub_timeout_seconds), []
    try:
        current = _check_tokens_and_read_state(api, hub, settings, token, desired)
    except ToolUseError as error:
        if not dry_run or (isinstance(error, InputError) and error.code != "no_token"):
            raise
        current = CurrentState()
        problems.append(f"The Hub was not read, so this list is for a first deployment. {error.message}")
    steps = deploy_plan.steps(api, HubRetryPolicy(_UPLOAD_SECONDS), settings, desired, current)
    for step in steps:
        say(f"Would {step.text}." if dry_run else _run(step))
    if not steps:
        say("The Space is up to date.")
    for note in deploy_checks.notes(desired, current):
        say(f"Note: {note}")
    problems += deploy_checks.problems(desired, current)
    for problem in problems:
        say(f"Problem: {problem}")
    say(
        "Nothing was changed."
        if dry_run
        else f"The Space and its build log are at {api.endpoint}/spaces/{desired.space}"
    )
    raise typer.Exit(1 if problems and not dry_run else 0)


def _check_tokens_and_read_state(
    api: HfApi, hub: HubRetryPolicy, settings: ServiceSettings, token: str | None, desired: DesiredState
) -> CurrentState:
    if not token:
        raise InputError("no_token", "Deploying needs your Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")
    deploy_checks.require_writer(api, hub, token, "your token", [desired.space, desired.dataset or desired.space])
    current = deploy_plan.read_state(api, hub, settings, desired)
    if (theirs := desired.secrets.get("HF_TOKEN", token)) != token:
        dataset = deploy_plan.dataset_of(desired, current.variables)
        deploy_checks.require_writer(api, hub, theirs, "the token for the Space", [dataset])
    return current


def _run(step: DeployStep) -> str:
    try:
        step.run()
        return f"Done: {step.text}."
    except UnavailableError as error:
        if step.if_refused and isinstance(error, HubRefusal):
            return f"Note: {step.if_refused}"
        unpaid = isinstance(error, HubRefusal) and error.status == 402
        cause = "The Hub asks for payment: a Gradio Space needs a paid plan, and hardware needs credit."
        raise UnavailableError(
            error.code,
            f"Could not {step.text}. {cause if unpaid else error.message} Repeating the command does what is left.",
        ) from None


def _repo(name: str, what: str) -> str:
    try:
        open_store(DATASET_PREFIX + name, ServiceSettings())
    except InputError:
        raise InputError("bad_flag", f"{what} has to be named as ORG/NAME.") from None
    return name.rstrip("/")


def _hardware(name: str) -> str:
    # ZeroGPU lends a GPU for a minute at a time.
    known = [flavor.value for flavor in SpaceHardware if not flavor.value.startswith("zero-")]
    if name not in known:
        raise InputError("bad_flag", f"The board cannot run on --hardware {name}. Choose from: {', '.join(known)}.")
    return name


def _variable(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not _VARIABLE.fullmatch(name) or not value:
        raise InputError("bad_flag", "--set takes NAME=VALUE, such as TOOLUSE1_EXECUTOR=hf-jobs.")
    if deploy_checks.is_secret(name) or mask(value) != value:
        raise InputError("bad_flag", f"Anyone can read a Space's variables. Export {name}, and use --secret {name}.")
    if name == STORE:
        raise InputError("bad_flag", "Name the store with --dataset ORG/NAME.")
    known = {*map(variable, ServiceSettings.model_fields), "TOOLUSE1_PACKS", "TOOLUSE1_PACK_SOURCE", "TOOLUSE1_SUITES"}
    if name.startswith("TOOLUSE1_") and name not in known:
        raise InputError("bad_flag", f"There is no setting {name}. docs/operating.md lists them.")
    return name, value


def _secret(text: str, token: str | None) -> tuple[str, str]:
    name, _, source = text.partition("=")
    source = source or name
    # Neither is quoted until it is known to be a variable's name, and not the secret itself.
    if not _VARIABLE.fullmatch(name) or not _VARIABLE.fullmatch(source):
        raise InputError("bad_flag", "--secret takes the name of an environment variable, and never its value.")
    if not (value := token if source == "HF_TOKEN" else os.environ.get(source, "").strip()):
        raise InputError("bad_flag", f"The variable that --secret {name} reads is not set here. Export it first.")
    return name, value
