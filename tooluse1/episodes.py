"""The released import path of the episode interface, which lives in `tooluse1.core.episodes`."""

from tooluse1.core.episodes import ChatRequest, Episode, Exchange, Message, Replay, Speaker, Verdict, replay

__all__ = ["ChatRequest", "Episode", "Exchange", "Message", "Replay", "Speaker", "Verdict", "replay"]
