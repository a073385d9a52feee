"""The released import path of the episode interface, which lives in `tooluse1.core.episodes`."""

from tooluse1.core.episodes import ChatRequest, Episode, Exchange, Message, Speaker, Verdict
from tooluse1.core.episodes import Transcript as Replay
from tooluse1.core.episodes import play_recorded as replay

__all__ = ["ChatRequest", "Episode", "Exchange", "Message", "Replay", "Speaker", "Verdict", "replay"]
