"""Telling a ToolUse.1 version that only corrects expectations from one that asks something else."""

from tooluse1.corpus import Corpus, versions


def released_prompts(digest: str) -> str | None:
    """The hash of the prompts that the corpus with this digest was released with, if it was."""
    return next(
        (known.prompts_digest for known in reversed(versions.RELEASES.values()) if known.digest == digest), None
    )


def same_prompts(digest: str, corpus: Corpus) -> bool:
    """Whether `digest` is a released version with every prompt as in `corpus`."""
    prompts = released_prompts(digest)
    return prompts is not None and prompts == (released_prompts(corpus.digest) or versions.fingerprint(corpus.cases))
