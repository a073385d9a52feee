from typing import Annotated

import typer

from tooluse1 import suites
from tooluse1.cli.output import say
from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted


def fetch(name: Annotated[str, typer.Argument(metavar="SUITE", help="A suite, or the pack that it reads.")]) -> None:
    """Download a benchmark's data from its authors, or check and repair the copy that is here.

    It goes to TOOLUSE1_PACKS, or else to your cache. TOOLUSE1_PACK_SOURCE names a mirror of GitHub, and a wheel comes
    from the package index that pip is set to use.
    """
    from tooluse1.suites import packs

    by_suite = {suite: pack for suite in suites.names() if (pack := getattr(suites.factory(suite), "pack", None))}
    by_pack = {pack.name: pack for pack in by_suite.values()}
    if (pack := by_suite.get(name) or by_pack.get(name)) is None:
        raise InputError(
            "unknown_pack", f"There is no data to fetch for {quoted(name)}. Choose from: {', '.join(by_pack)}."
        )
    state = "is now" if packs.fetch(pack) else "was already"
    checked = f"all {len(pack.files)} files" if len(pack.files) > 1 else "its SHA-256"
    say(f"The {pack.name} data {state} in {packs.folder(pack)}, with {checked} checked.")
    say(f"Source: {pack.origin}. Digest: {pack.digest}")
    say(pack.credit)
