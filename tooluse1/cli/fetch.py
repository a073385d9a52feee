from importlib import import_module
from typing import Annotated, Literal

import typer

from tooluse1.cli.output import say


def fetch(
    name: Annotated[
        Literal["acebench", "acebench-en", "acebench-zh", "tooltalk"],
        typer.Argument(
            metavar="acebench|tooltalk", help="Whose data to fetch. One pack holds both of ACEBench's suites."
        ),
    ],
) -> None:
    """Download a benchmark's data from its authors' repository, or check and repair the copy that is here.

    It goes to TOOLUSE1_PACKS, or else to your cache. TOOLUSE1_PACK_SOURCE names a mirror.
    """
    from tooluse1.suites import packs

    pack = import_module(f"tooluse1.suites.{name.partition('-')[0]}.pack").PACK
    state = "is now" if packs.fetch(pack) else "was already"
    say(f"The {pack.name} data {state} in {packs.folder(pack)}, with all {len(pack.files)} files checked.")
    say(f"Source: {pack.repository} at {pack.commit}. Digest: {pack.digest}")
    say(pack.credit)
