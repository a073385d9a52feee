"""Score predicted calls against gold calls as multisets, with an optimal pairing and cost weights.

The counting rules are those of `ek.agents.toolcalls` (ek 0.1.15, MIT), whose pairing is greedy.
"""

from tooluse1.calls.call import Call
from tooluse1.matching.pairing import Matching, Pair, match_calls
from tooluse1.matching.scores import Score, score_calls, score_corpus

__all__ = ["Call", "Matching", "Pair", "Score", "match_calls", "score_calls", "score_corpus"]
