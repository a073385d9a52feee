"""What a file says about its origin. A claim decides what a divergence may be called, never what counts as one."""

import re

from tooluse1.results.schema import Results

_COMMIT = re.compile(r"[0-9a-f]{40}")


def skip_reason(results: Results) -> str | None:
    """Why no weights could confirm these outputs, if none could."""
    settings = results.settings
    if settings.do_sample or (settings.temperature and settings.backend != "transformers"):
        return "The outputs were sampled, and only greedy decoding can be replayed."
    if settings.native_tools:
        return "The server wrote the prompts (--native-tools), so they cannot be rebuilt."
    if settings.decoding_overrides:
        return (
            f"Decoding was steered by {', '.join(settings.decoding_overrides[:5])[:200]}, so it was not plain greedy."
        )
    return None


def benefit_of_doubt(results: Results, commit: str | None, template_digest: str) -> str | None:
    """An honest reason why these outputs could differ from those of the weights at `commit`, if there is one."""
    if results.settings.backend != "transformers":
        return "It was not made by this harness's transformers backend, and a server may quantise or prompt otherwise."
    if not _COMMIT.fullmatch(named := (results.model.revision or "").lower()):
        return "It names no commit, so it may come from other weights of the same name."
    if named != commit:
        return "It names another commit than the one that was replayed."
    if getattr(results.settings, "chat_template_hash", None) != template_digest:
        return "It does not claim the repo's chat template, so its prompts may have differed."
    return None
