"""Which slot of the key-value pool holds which token. Prompts form a trie, so a common prefix is stored once."""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Sequence


class Node:
    """One prompt token, after everything that its ancestors spell."""

    __slots__ = ("children", "parent", "slot", "token", "users")

    def __init__(self, token: int, slot: int, parent: "Node | None") -> None:
        self.token = token
        self.slot = slot
        self.parent = parent
        self.children: dict[int, Node] = {}
        self.users = 1


class PrefixCache:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._root = Node(-1, -1, None)
        # Freed slots go before fresh ones: on a CPU, pages that were never touched cost no memory.
        self._freed: list[int] = []
        self._fresh = 0
        # Unused prompts wait here for an episode's next turn. A child always precedes its parent.
        self._idle: OrderedDict[Node, None] = OrderedDict()

    @property
    def available(self) -> int:
        return self.capacity - self._fresh + len(self._freed) + len(self._idle)

    def allocate(self, count: int) -> list[int]:
        """Take `count` of the `available` slots, evicting the prompts that have been idle longest."""
        slots = [self._freed.pop() for _ in range(min(count, len(self._freed)))]
        fresh = min(count - len(slots), self.capacity - self._fresh)
        slots += range(self._fresh, self._fresh + fresh)
        self._fresh += fresh
        while len(slots) < count:
            node, _ = self._idle.popitem(last=False)
            assert node.parent is not None
            del node.parent.children[node.token]
            slots.append(node.slot)
        return slots

    def free(self, slots: Sequence[int]) -> None:
        self._freed += slots

    def match(self, tokens: Sequence[int]) -> list[Node]:
        """The longest stored prefix of `tokens`."""
        path, node = [], self._root
        for token in tokens:
            if (child := node.children.get(token)) is None:
                break
            path.append(child)
            node = child
        return path

    def hold(self, path: Sequence[Node]) -> None:
        for node in path:
            if node.users == 0:
                del self._idle[node]
            node.users += 1

    def extend(self, path: list[Node], tokens: Sequence[int], slots: Sequence[int]) -> None:
        """Store `tokens` after a held path where the trie ends, and hold them too."""
        parent = path[-1] if path else self._root
        for token, slot in zip(tokens, slots, strict=True):
            node = parent.children[token] = Node(token, slot, parent)
            path.append(node)
            parent = node

    def release(self, path: Sequence[Node]) -> None:
        for node in reversed(path):
            node.users -= 1
            if node.users == 0:
                self._idle[node] = None


def best_shared_length(path: Sequence[Node], limit: int) -> int:
    """The length, up to `limit`, at which sharing this path with the other running rows saves most reading."""
    best = saved = length = 0
    limit = min(limit, len(path))
    # Users only fall along a path, so each run of equal counts is found by bisection.
    while length < limit and (users := path[length].users) > 1:
        length = bisect_right(path, -users, length, limit, key=lambda node: -node.users)
        if (users - 1) * length > saved:
            best, saved = length, (users - 1) * length
    return best
