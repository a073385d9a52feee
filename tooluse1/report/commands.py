"""The command that makes a results file again."""

import re

from tooluse1 import backends, suites
from tooluse1.core.suite import STANDARD_PLAY
from tooluse1.results.grading import Graded

_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./:+-]{0,255}")


def native_note(graded: Graded) -> str | None:
    """For a prompted run of a model whose chat template takes tools: that it has a native score, and how to get it."""
    suite, results = graded.suite, graded.results
    offered = suite.native_protocol or "native_tools" in suite.play_options
    if results.native or not offered or getattr(results.settings, "native_tools_supported", None) is not True:
        return None
    return (
        "This is the prompted score. The model's chat template takes tools, so it also has a native score, which "
        f"measures it as it is deployed and may differ widely. To get it: `{run_command(graded, as_native=True)}`"
    )


def run_command(graded: Graded, *, as_native: bool = False) -> str:
    """Capitals stand for what the reader has to fill in. With `as_native`, the same run with native tool calling."""
    suite, model, settings = graded.suite, graded.results.model, graded.results.settings
    local = backends.runs_weights(settings.backend)
    gguf = settings.backend == backends.GGUF
    named = _word(model.id, "MODEL")
    fresh = suite.fresh_set
    flags = {
        "--model": "FILE.gguf" if gguf else "PATH" if local and model.id.startswith("local/") else named,
        "--revision": local and model.revision and _word(model.revision, "COMMIT"),
        "--dtype": local and settings.dtype and _word(settings.dtype, "DTYPE"),
        "--base-url": not local and not gguf and "URL",
        "--tokenizer": hasattr(settings, "tokenizer") and "TOKENIZER",
        "--suite": "SUITE_FILE" if suite.definition else suite.name != suites.DEFAULT and suite.name,
        "--repeats": graded.results.suite.repeats and str(graded.results.suite.repeats),
        "--protocol": not as_native and len(graded.protocols) == 1 < len(suite.protocols) and graded.protocols[0],
        "--variant-seed": fresh and str(fresh.seed),
        "--thinking": graded.results.thinking_requested,
        "--max-new-tokens": settings.max_new_tokens != suite.standard_max_new_tokens and str(settings.max_new_tokens),
        "--temperature": settings.sampled and settings.temperature and f"{settings.temperature:g}",
        "--user-model": settings.user_model and _word(settings.user_model, "USER_MODEL"),
        "--max-dialog-turns": settings.max_dialog_turns != STANDARD_PLAY.max_dialog_turns
        and str(settings.max_dialog_turns),
        "--native-tools": as_native or graded.results.native,
        "--no-tool-docs": not settings.tool_docs,
        "--output": "native.json" if as_native else "again.json",
    }
    words = [flag if value is True else f"{flag} {value}" for flag, value in flags.items() if value]
    return " ".join(["tooluse1 run", *words])


def _word(text: str, placeholder: str) -> str:
    """No quoting is safe in every shell, so a name that would need any is left out."""
    return text if _WORD.fullmatch(text) else placeholder
