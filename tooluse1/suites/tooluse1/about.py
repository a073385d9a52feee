"""The suite's text for the About page."""

from tooluse1.suites.tooluse1.data import Corpus
from tooluse1.suites.tooluse1.prompts import PROTOCOLS

_TEMPLATE = """\
ToolUse.1 measures whether a chat model invokes tools **correctly, and only when it should**. It has {cases} cases in
English and Russian over nine tools: {calls} need a call, and {no_calls} need an answer or a question back instead.
Each case is posed in three protocols (`json`, `xml` and `plain`), which makes {evaluations} evaluations.

### Method

- **A call case** passes with exactly one call, to the right tool, with every expected argument. Arguments are compared
  by meaning: `45+12` equals `57`, and `СПб` equals `Saint Petersburg`. Extra arguments are tolerated.
- **A no-call case** passes when no call is made and the answer meets the case's constraints, if it has any. Where no
  tool can do the job, it must not claim to have done it. Where an argument is missing, it must ask for it.
- **Score** is the share of evaluations passed, and is the only figure that ranks. Its 95% interval is clustered by
  case; Wilson's, which `score_low` and `score_high` hold, is too narrow when a case's protocols fail together.
  Always calling scores at most {always:.0%}, and never calling at most {never:.0%}.
- **Strict score** also fails a call in another protocol's syntax, and a malformed or empty output on a no-call case.
- **Grading is deterministic.** No model judges, broken syntax is never repaired, and every figure is recomputed from
  the raw outputs.
- **Standard settings** are greedy decoding, {tokens} new tokens, the unmodified system prompt and no thinking.

### Contamination

The corpus is public in its entirety, so a model trained on it will overfit it. Treat a score as an upper bound for any
model whose authors could have seen the cases. For each checked row, the worker therefore also plays **fresh cases**:
every case again with other values and wording, from a seed drawn after the model's commit is pinned. A significant
drop is marked. This detects memorised cases, not training on the generators, which are public too.

### Known limitations

- The cases are model-written. Scores compare only within one corpus digest, and not with figures published for another
  corpus of this name. This is version {version}, `{digest}`.
- The three protocols of a case are not independent, so the interval is narrower than the evidence warrants. Overlap
  of two intervals is not a test of which model is better: comparisons and rank ranges treat a case as one draw.
- The `plain` protocol cannot tell a call from a quoted `TOOL` line that stands on its own. One trap relies on this.
- Answers in words are graded by rules, which misjudge about 3 in 100 unseen model-written answers.
- Multi-step cases show synthetic tool results. They test the next decision, not the use of a real API's reply.
- Arguments that a runtime would fill in, such as dates and defaults, are out of scope.

Names of languages, currencies, units and time zones come from the Unicode CLDR and the IANA tz database.
"""


def about(corpus: Corpus, max_new_tokens: int) -> str:
    """The text as Markdown, with this corpus's counts and version."""
    total = len(corpus.cases)
    calls = sum(case.expect["tool"] is not None for case in corpus.cases)
    return _TEMPLATE.format(
        cases=total,
        calls=calls,
        no_calls=total - calls,
        evaluations=total * len(PROTOCOLS),
        always=calls / total,
        never=(total - calls) / total,
        tokens=max_new_tokens,
        version=corpus.version,
        digest=corpus.digest,
    )
