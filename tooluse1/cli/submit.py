from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooluse1.cli.output import JsonFlag, exit_status, print_json, say, say_line
from tooluse1.core.text import note, one_line

if TYPE_CHECKING:
    from tooluse1.client.receipts import Receipt

_STATES = {"published": "Published", "held": "Already on the board", "proposed": "Sent"}


def submit(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Results files, or folders of them.", readable=False)
    ],
    to: Annotated[
        str,
        typer.Option(metavar="ORG/NAME|URL", help="A board's dataset on the Hub, or a self-hosted board's address."),
    ],
    as_json: JsonFlag = False,
) -> None:
    """Check results files, and put them on a board. Published files are public for good.

    ORG/NAME opens a pull request with your Hugging Face token. A URL is sent TOOLUSE1_WRITE_TOKEN, and no other token.
    """
    from tooluse1.client.checks import check_files
    from tooluse1.client.targets import dataset_of

    dataset = dataset_of(to.strip())
    checked = check_files(files)
    if dataset:
        from tooluse1.client.proposing import propose_files

        receipts = propose_files(dataset, checked)
    else:
        from tooluse1.client.posting import post_files

        receipts = list(post_files(to.strip(), checked))

    pull_request = next((receipt.url for receipt in receipts if receipt.state == "proposed"), None)
    errors = [receipt.error for receipt in receipts if receipt.error]
    for receipt in receipts:
        if receipt.error:
            note(one_line(f"Error: {receipt.file.path}: {receipt.error.message}"))
        elif not as_json:
            _describe(receipt)
    if as_json:
        failure = {"error": errors[0].code, "message": errors[0].message} if errors else {}
        print_json({"files": [receipt.to_json() for receipt in receipts], "pull_request": pull_request} | failure)
    elif pull_request:
        say(f"Pull request: {pull_request}\nThe board answers there with each score, or the reason, and closes it.")
    raise typer.Exit(max(map(exit_status, errors), default=0))


def _describe(receipt: "Receipt") -> None:
    graded = receipt.file.graded
    score = f"{graded.results.model.id} scores {graded.summary.overall.score:.1%} on {graded.suite.name}"
    place = f", number {receipt.rank} in the {graded.division} division" if receipt.rank else ""
    say_line(f"{_STATES[receipt.state]}: {score}{place} ({receipt.file.path}).")
    if graded.unranked_reason:
        say_line(f"  Listed without a rank. {graded.unranked_reason}")
    if receipt.url and receipt.state != "proposed":
        say_line(f"  {receipt.url}")
