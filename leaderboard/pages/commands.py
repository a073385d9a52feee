"""The shell commands that the Upload and Request pages suggest."""

import os
from dataclasses import dataclass

from leaderboard.pages.views import PageContext
from submissions.suite_info import declared
from tooluse1 import suites


@dataclass(frozen=True, slots=True)
class SuggestedCommands:
    suite: str
    install: str | None
    local: str
    served: str
    every_board: str
    by_pull_request: bool
    needs_token: bool
    simulates_user: bool


def commands(ctx: PageContext) -> SuggestedCommands:
    """The commands for the chosen suite, with the way of submitting that this board and visitor allow."""
    suite = ctx.choice("suite", [suites.DEFAULT, *suites.names()])
    run = "python -m tooluse1 run" + ("" if suite == suites.DEFAULT else f" --suite {suite}")
    refused = ctx.refusal and ctx.refusal.code
    # A Space takes no posts from a command line, and a closed board none at all, but their datasets are open.
    closed = bool(ctx.user) or refused in ("sign_in_required", "read_only")
    dataset = ctx.service.settings.dataset_id if closed else None
    every_board = "python -m tooluse1 run --suite all --model ORG/NAME --output results/all"
    if target := dataset if closed else ctx.origin.rstrip("/"):
        every_board += f"\npython -m tooluse1 submit results/all --to {target}"
    space = os.environ.get("SPACE_ID")
    return SuggestedCommands(
        suite=suite,
        install=space and f"pip install git+https://huggingface.co/spaces/{space}",
        local=f"{run} --model ORG/NAME --output results.json",
        served=f"{run} --backend openai --base-url http://localhost:8000/v1 --model NAME --output results.json",
        every_board=every_board,
        by_pull_request=dataset is not None,
        needs_token=refused == "token_required" or ctx.unlocked,
        simulates_user="user_model" in declared(suite).play_options,
    )
