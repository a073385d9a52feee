"""A suite, `lights`, and a backend, `keywords`. Installing this package is all that it takes to use them."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from tooluse1 import (
    BackendSpec,
    Call,
    CaseInfo,
    ChatRequest,
    Metric,
    Options,
    Reason,
    Reply,
    SequentialBackend,
    Suite,
    Tally,
    Tool,
    Verdict,
)
from tooluse1.calls import FORMATS

SWITCH = Tool.from_schema("switch", "Turn the light on or off.", {"properties": {"on": {"type": "boolean"}}})
CASES = {"on": ("Lights on, please.", True), "off": ("Lights off.", False), "dark": ("It is dark in here.", True)}
REASONS = {"right": Reason("+", "Right call", True), "wrong": Reason("-", "Wrong or no call", False)}


class Lights(Suite):
    name = "lights"
    version = "1"
    digest = "sha256:" + hashlib.sha256(json.dumps(CASES).encode()).hexdigest()
    reasons = REASONS
    metrics = (Metric("implied", "Implied", "Passes where the user does not say what to do.", headline=True),)

    def __init__(self) -> None:
        self.cases = {case: CaseInfo(case, user, {"on": str(on)}, case) for case, (user, on) in CASES.items()}

    def play(self, case_id: str, protocol: str, options: Any = None) -> Any:
        user, on = CASES[case_id]
        output = yield FORMATS[protocol].request([{"role": "user", "content": user}], [SWITCH], 256)
        if FORMATS[protocol].parse(output or "", [SWITCH]).calls == [Call("switch", {"on": on})]:
            return Verdict(True, "right", "made the expected call")
        return Verdict(False, "wrong", f"did not switch the light {'on' if on else 'off'}")

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return {"implied": [Tally(frozenset({"right"}), frozenset({"dark"}))]}


class KeywordOptions(Options):
    keyword: str = "on"


class Keywords(SequentialBackend):
    """Switches the light on if the user says the keyword, and otherwise off."""

    def __init__(self, model: str, keyword: str) -> None:
        super().__init__(model)
        self.keyword = keyword

    def reply(self, request: ChatRequest) -> Reply:
        call = Call("switch", {"on": self.keyword in request.messages[-1]["content"]})
        return Reply(FORMATS["json"].render_call(call), "stop")

    def settings(self) -> dict[str, Any]:
        return {"keyword": self.keyword}


KEYWORDS = BackendSpec(lambda request: Keywords(request.model, request.options.keyword), KeywordOptions)
