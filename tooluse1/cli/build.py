from typing import Annotated

import typer

from tooluse1 import suites
from tooluse1.cli.output import say
from tooluse1.core.errors import InputError
from tooluse1.core.text import note


def build(
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is out of date.")] = False,
) -> None:
    """Regenerate the corpus, its manifest and the alias tables from their sources."""
    from tooluse1.calls.values.aliases import build as aliases

    try:
        skipped = aliases.unavailable_reason()
        changed = [] if skipped else aliases.build(check=check)
        for name in suites.BUILT_IN:
            changed += suites.factory(name).build(check)
    except OSError as error:
        raise InputError(
            "cannot_build", f"Cannot build: {error}. Run `build` in a checkout you can write to."
        ) from None
    if skipped:
        note(skipped)
    if not changed:
        say("The corpus is up to date." if skipped else "Everything is up to date.")
    elif check:
        say(f"Out of date: {', '.join(changed)}. Run `tooluse1 build`.")
        raise typer.Exit(1)
    else:
        say(f"Wrote {', '.join(changed)}.")
