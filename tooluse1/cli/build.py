from typing import Annotated

import typer

from tooluse1.cli.output import say
from tooluse1.errors import InputError


def build(
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is out of date.")] = False,
) -> None:
    """Regenerate the corpus and its manifest from their sources."""
    from tooluse1.corpus.build import build as build_corpus

    try:
        changed = build_corpus(check=check)
    except OSError as error:
        raise InputError(
            "cannot_build", f"Cannot build: {error}. Run `build` in a checkout you can write to."
        ) from None
    if not changed:
        say("Everything is up to date.")
    elif check:
        say(f"Out of date: {', '.join(changed)}. Run `tooluse1 build`.")
        raise typer.Exit(1)
    else:
        say(f"Wrote {', '.join(changed)}.")
