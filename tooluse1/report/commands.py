"""The command that makes a results file again."""

import re

from tooluse1 import backends, suites
from tooluse1.core.suite import STANDARD_PLAY
from tooluse1.results.grading import Graded

_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./:+-]{0,255}")


def run_command(graded: Graded) -> str:
    """Capitals stand for what the reader has to fill in."""
    suite, model, settings = graded.suite, graded.results.model, graded.results.settings
    local = backends.runs_weights(settings.backend)
    fresh = suite.fresh_set
    flags = {
        "--model": "PATH" if local and model.id.startswith("local/") else _word(model.id, "MODEL"),
        "--revision": local and model.revision and _word(model.revision, "COMMIT"),
        "--dtype": local and settings.dtype and _word(settings.dtype, "DTYPE"),
        "--base-url": not local and "URL",
        "--suite": suite.name != suites.DEFAULT and suite.name,
        "--protocol": len(graded.protocols) == 1 < len(suite.protocols) and graded.protocols[0],
        "--variant-seed": fresh and str(fresh.seed),
        "--thinking": graded.results.thinking_requested,
        "--max-new-tokens": settings.max_new_tokens != suite.standard_max_new_tokens and str(settings.max_new_tokens),
        "--temperature": settings.sampled and settings.temperature and f"{settings.temperature:g}",
        "--user-model": settings.user_model and _word(settings.user_model, "USER_MODEL"),
        "--max-dialog-turns": settings.max_dialog_turns != STANDARD_PLAY.max_dialog_turns
        and str(settings.max_dialog_turns),
        "--native-tools": settings.native_tools,
        "--no-tool-docs": not settings.tool_docs,
        "--output": "again.json",
    }
    words = [flag if value is True else f"{flag} {value}" for flag, value in flags.items() if value]
    return " ".join(["tooluse1 run", *words])


def _word(text: str, placeholder: str) -> str:
    """No quoting is safe in every shell, so a name that would need any is left out."""
    return text if _WORD.fullmatch(text) else placeholder
