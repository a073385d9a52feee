"""The official prompts, filled in as the official runner fills them."""

from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.suites.acebench import pack
from tooluse1.suites.acebench.data import SPECIAL, Case, Language

MAX_NEW_TOKENS = 1200
ROLLOUT_MAX_NEW_TOKENS = 1000


def question_request(language: Language, case: Case) -> ChatRequest:
    """The one request of a normal or special case. Schemas appear in Python's spelling, not as JSON."""
    kind = "SPECIAL" if case.category in SPECIAL else "PREFERENCE" if case.category == "normal_preference" else "NORMAL"
    system = language.template(f"SYSTEM_PROMPT_FOR_{kind}_DATA").format_map(case.row)
    return ChatRequest(_chat(system, language.template("USER_PROMPT").format_map(case.row)), MAX_NEW_TOKENS)


def agent_request(language: Language, case: Case, functions: str, history: str) -> ChatRequest:
    path = pack.TURN_AGENT if case.category == "agent_multi_turn" else pack.STEP_AGENT
    system = language.template("MULTI_TURN_AGENT_PROMPT_SYSTEM", path)
    if path == pack.TURN_AGENT:
        system += domain_rules(language, case)
    user = language.template("MULTI_TURN_AGENT_PROMPT_USER", path)
    return ChatRequest(_chat(system, user.format(functions=functions, history=history)), ROLLOUT_MAX_NEW_TOKENS)


def domain_rules(language: Language, case: Case) -> str:
    return language.template(f"{_domain(case)}_PROMPT")


def simulator_opening(language: Language, case: Case) -> list[Message]:
    system = language.template(f"SYSTEM_PROMPT_{_domain(case)}", pack.SIMULATOR)
    chinese, english = language.literals[pack.SIMULATOR]["APIUSER.get_init_prompt()"]
    return _chat(system.format(instruction=case.row["question"]), chinese if language.code == "zh" else english)


def simulator_request(chat: list[Message]) -> ChatRequest:
    return ChatRequest(list(chat), ROLLOUT_MAX_NEW_TOKENS, speaker="user")


def no_questions(language: Language) -> str:
    """What a multi-step agent is told when its message is not a call. It is English in both languages."""
    return str(language.literals[pack.EXECUTOR]["EXECUTION_STEP.respond()"][0])


def _domain(case: Case) -> str:
    return "TRAVEL" if "Travel" in case.row["involved_classes"] else "BASE"


def _chat(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]
