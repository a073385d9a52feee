"""What a file says about its origin. A claim decides what a divergence may be called, never what counts as one."""

import re

from tooluse1 import backends
from tooluse1.calls import CallSyntax, call_format
from tooluse1.core.errors import InputError
from tooluse1.core.suite import NATIVE
from tooluse1.core.text import quoted, some
from tooluse1.results.grading import Graded
from tooluse1.results.schema import Results

_COMMIT = re.compile(r"[0-9a-f]{40}")
_REVISION = re.compile(r"(?!.*\.\.)\w[\w./+-]{0,199}", re.ASCII)


def skip_reason(results: Results) -> str | None:
    """Why no weights could confirm these outputs, if none could."""
    settings = results.settings
    if settings.sampled:
        return "The outputs were sampled, and only greedy decoding can be replayed."
    if results.native and settings.call_syntax is None and not backends.runs_weights(settings.backend):
        return "The server wrote the prompts (--native-tools), so they cannot be rebuilt."
    if results.trimmed and results.trimmed.records_cut:
        return "Long outputs were cut by `tooluse1 trim`, so only the original file can be replayed."
    if settings.decoding_overrides:
        names = some([quoted(name, 40) for name in settings.decoding_overrides])
        return f"Decoding was steered by {names}, so it was not plain greedy."
    return None


def named_revision(results: Results) -> str | None:
    """The file's revision, which becomes part of a URL and of a path in the Hub's cache."""
    revision = (results.model.revision or "").strip()
    if revision and not _REVISION.fullmatch(revision):
        raise InputError(
            "model_not_found",
            f"The file's revision, {quoted(revision)}, is no commit, branch or tag. Name one with --revision.",
        )
    return revision.lower() if _COMMIT.fullmatch(revision.lower()) else revision or None


def other_weights(results: Results, model: str, commit: str | None) -> bool:
    """Whether the weights that were loaded are plainly not those that the file names."""
    named = (results.model.revision or "").lower()
    return model.casefold() != results.model.id.casefold() or (bool(_COMMIT.fullmatch(named)) and named != commit)


def benefit_of_doubt(
    results: Results,
    commit: str | None,
    template_digest: str,
    base_commit: str | None = None,
    outdated_stops: list[int] | None = None,
) -> str | None:
    """An honest reason why these outputs could differ from those of the weights at `commit`, if there is one.

    `base_commit` is that of the model under them, if they are an adapter. `outdated_stops` are the stop tokens
    that earlier releases used for these weights, if they were too few.
    """
    if not backends.runs_weights(results.settings.backend):
        return "It was not made by this harness's transformers backend, and a server may quantise or prompt otherwise."
    if not _COMMIT.fullmatch(named := (results.model.revision or "").lower()):
        return "It names no commit, so it may come from other weights of the same name."
    if named != commit:
        return "It names another commit than the one that was replayed."
    base = getattr(results.model, "base", None)
    if base_commit and not (isinstance(base, dict) and base.get("revision") == base_commit):
        return "It names an adapter, but not the commit of the base model that was replayed under it."
    if getattr(results.settings, "chat_template_hash", None) != template_digest:
        return "It does not claim the repo's chat template, so its prompts may have differed."
    if outdated_stops is not None and getattr(results.settings, "stop_token_ids", None) == outdated_stops:
        return "It was made by a release that did not stop at this template's end of turn. Run it again."
    if str(getattr(results.settings, "quantization", "")).startswith("bnb-"):
        return "bitsandbytes rounds by the device and the batch."
    return None


def misread(graded: Graded, syntax: CallSyntax) -> str | None:
    """A sentence, if the file's call syntax reads any output otherwise than `syntax`, which is the repo's."""
    options = graded.results.settings.play_options
    if options.call_syntax == syntax:
        return None
    claimed = call_format(NATIVE, options)
    for unit, record in graded.records.items():
        for exchange in graded.suite.transcript(unit, record.outputs, record.user_outputs, options).exchanges:
            request, output = exchange.request, exchange.output or ""
            readings = (parser.parse(output, request.tools) for parser in (claimed, syntax))
            # By `repr`, because Python takes True for 1.
            if request.speaker == "model" and len({repr((found, found.prose)) for found in readings}) > 1:
                return (
                    f"The weights produce the outputs, but the file's call syntax reads that of {unit.case} otherwise "
                    "than the model's own does, so its score is not confirmed. Run the model again with this release."
                )
    return None
