"""Every import path that the first release documented still works."""

from pkgutil import resolve_name

import pytest

RELEASED = {
    "tooluse1.backends.base": "Backend Decoding Failure Reply",
    "tooluse1.backends.openai": "OpenAIBackend Patience",
    "tooluse1.cli": "main",
    "tooluse1.cli.launch": "launch",
    "tooluse1.corpus": "Case Corpus load",
    "tooluse1.corpus.versions": "RELEASES VERSION fingerprint",
    "tooluse1.episodes": "ChatRequest Episode Exchange Message Replay Speaker Verdict replay",
    "tooluse1.errors": "InputError ToolUseError UnavailableError",
    "tooluse1.grade": "NORMALISERS Comparison Normaliser arguments_match compare_arguments",
    "tooluse1.matching": "Call Matching Pair Score match_calls score_calls score_corpus",
    "tooluse1.packs": "Pack fetch folder read",
    "tooluse1.parse": "Call Extraction extract",
    "tooluse1.prompts": "PROTOCOLS build_messages render_call system_prompt",
    "tooluse1.results.grading": "Graded grade_results",
    "tooluse1.stats": "wilson",
    "tooluse1.suites": "DEFAULT NAMES Suite load",
    "tooluse1.suites.base": "STANDARD_PLAY Baseline CaseInfo Check Figures Metric Panel PlayOptions Reason "
    "Suite.replay Summary Tally Unit",
    "tooluse1.suites.tooltalk": "ToolTalk",
    "tooluse1.suites.tooluse1": "ToolUse1",
    "tooluse1.tools": "TOOLS Parameter Tool Toolbox resolve",
    "tooluse1.twins": "MAX_SEED VERSION VERSIONS generate",
    "tooluse1.twins.wording": "FUNCTIONS",
    "submissions.records": "Failure Progress Request Row",
    "submissions.service": "Outlook Service",
    "submissions.worker.executor": "Executor JobFailed JobInterrupted",
    "submissions.worker.jobs": "Worker",
}


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_path_imports(module):
    for name in RELEASED[module].split():
        assert resolve_name(f"{module}:{name}") is not None
