"""A tool call."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True, eq=False)
class Call:
    """A tool's name and the arguments given to it. It also unpacks, indexes and compares as that pair.

    >>> name, arguments = Call("get_weather", {"city": "Oslo"})
    >>> name
    'get_weather'
    """

    name: str
    arguments: Mapping[str, Any]
    served: Mapping[str, Any] | None = field(default=None, repr=False)
    """The entry of `tool_calls` that a server sent for it, whose id and signature go back on later turns."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.name, self.arguments))

    def __getitem__(self, index: int) -> Any:
        return (self.name, self.arguments)[index]

    def __len__(self) -> int:
        return 2

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Call | tuple) and (self.name, self.arguments) == tuple(other)
