"""The commands that the Upload and Request pages offer, as they fit this board."""

import os
from dataclasses import dataclass

from leaderboard.pages.views import Visit
from submissions.suite_info import declared
from tooluse1 import suites


@dataclass(frozen=True, slots=True)
class Commands:
    suite: str
    install: str | None
    local: str
    served: str
    every_board: str
    by_pull_request: bool
    needs_token: bool
    simulates_user: bool


def commands(visit: Visit) -> Commands:
    suite = visit.choice("suite", [suites.DEFAULT, *suites.names()])
    run = "python -m tooluse1 run" + ("" if suite == suites.DEFAULT else f" --suite {suite}")
    refused = visit.refusal and visit.refusal.code
    # A Space takes no posts from a command line, and a closed board none at all, but their datasets are open.
    closed = bool(visit.user) or refused in ("sign_in_required", "read_only")
    dataset = visit.service.settings.dataset_id if closed else None
    every_board = "python -m tooluse1 run --suite all --model ORG/NAME --output results/all"
    if target := dataset if closed else visit.origin.rstrip("/"):
        every_board += f"\npython -m tooluse1 submit results/all --to {target}"
    space = os.environ.get("SPACE_ID")
    return Commands(
        suite=suite,
        install=space and f"pip install git+https://huggingface.co/spaces/{space}",
        local=f"{run} --model ORG/NAME --output results.json",
        served=f"{run} --backend openai --base-url http://localhost:8000/v1 --model NAME --output results.json",
        every_board=every_board,
        by_pull_request=dataset is not None,
        needs_token=refused == "token_required",
        simulates_user="user_model" in declared(suite).play_options,
    )
