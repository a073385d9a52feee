"""The `CallFormat` interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.extraction import Extraction
from tooluse1.calls.tool import Tool, Toolbox
from tooluse1.core.episodes import ChatRequest, Message


class CallFormat(ABC):
    """One way of doing tool calls: how tools, calls and results are given to a model, and how its output is parsed."""

    name: str
    """The `protocol` of a record in this format."""

    @abstractmethod
    def request(self, messages: Sequence[Message], tools: Sequence[Tool], max_new_tokens: int) -> ChatRequest:
        """A chat request that offers these tools."""

    @abstractmethod
    def exchange(self, calls: Sequence[Call], results: Sequence[str], position: int) -> list[Message]:
        """The messages for one turn's calls and their results, as they follow `position` earlier messages."""

    @abstractmethod
    def render_call(self, call: Call) -> str:
        """A call as a model writes it."""

    @abstractmethod
    def parse(self, text: str, tools: Toolbox | Iterable[Any] = ()) -> Extraction:
        """The calls in a model's raw output. It never raises, and broken syntax is reported as `malformed`."""
