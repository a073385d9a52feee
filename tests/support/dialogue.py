"""A tiny suite with a simulated user. `python -m tests.support.dialogue` is the command line over it."""

from tooluse1 import suites
from tooluse1.cli import main
from tooluse1.core.episodes import ChatRequest, Verdict
from tooluse1.core.scoring import CaseInfo, Figures, Summary
from tooluse1.core.suite import STANDARD_PLAY, Reason, Suite
from tooluse1.stats import wilson

TOOLS = [{"type": "function", "function": {"name": "ping", "parameters": {"type": "object"}}}]


class Dialogue(Suite):
    """The model speaks three times, the user in between. It passes if each reply counts the messages so far."""

    name = title = "dialogue"
    version = grader_version = "1.0.0"
    digest = "sha256:dialogue"
    protocols = ("json",)
    standard_max_new_tokens = 64
    metrics = ()
    play_options = ("user_model", "max_dialog_turns", "native_tools", "tool_docs")

    def __init__(self):
        self.cases = {f"d{n}": CaseInfo(f"d{n}", "", {"half": "ab"[n % 2]}, f"d{n}") for n in range(4)}
        self.reasons = {"ok": Reason("+", "Right", True), "wrong": Reason("-", "Wrong", False)}

    def play(self, case_id, protocol, options=STANDARD_PLAY):
        messages, right = [{"role": "user", "content": case_id}], True
        for turn in range(3):
            reply = yield ChatRequest(messages, 64, tools=TOOLS if options.native_tools else ())
            right &= reply == str(len(messages))
            messages.append({"role": "assistant", "content": reply})
            if turn < 2:
                answer = (yield ChatRequest(messages, 32, "user")) if options.user_model else "Go on."
                messages.append({"role": "user", "content": answer})
        return Verdict(right, "ok" if right else "wrong", "")

    def summarise(self, verdicts):
        passed, total = sum(verdict.passed for verdict in verdicts.values()), len(verdicts)
        return Summary(Figures(passed / total, wilson(passed, total), passed, total, {}))

    def present(self, unit, played):
        return []

    def selftest(self):
        return []

    def caveats(self, options):
        return [] if options.user_model else ["Nobody plays the user."]

    def unranked_reason(self, options):
        return None if options.tool_docs else "The tools had no descriptions."


def counting(body, number):
    return str(len(body["messages"]))


if __name__ == "__main__":
    suites.by_name = lambda name: Dialogue()
    main()
