"""Finding how many new tokens fit, after a server refused a prompt and its token limit together."""

from tooluse1.core.backend import Reply


class RoomSearch:
    """The server's own figure is tried first. It may be absent or only a bound, so a bisection follows.

    Attributes:
        limit: The token limit to ask for next.
        best: The answer, once `refused` or `answered` has returned False.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.best = Reply(None, "context")
        self._fits, self._too_many = 0, limit + 1
        self._first = True

    def refused(self, room: int | None) -> bool:
        """Note that `limit` overflows, where the server says that `room` is left. Returns whether to ask again."""
        first, self._first = self._first, False
        if first and room is not None and room < self.limit:
            self._too_many, self.limit = room + 1, room
            return room > 0
        self._too_many = self.limit
        return self._next()

    def answered(self, reply: Reply) -> bool:
        """Note the reply to `limit`. Returns whether to ask again, since it was cut and more may fit."""
        self.best, self._fits = reply, self.limit
        return reply.finish_reason == "length" and self._next()

    def _next(self) -> bool:
        # One token shows at once whether the prompt fits at all.
        self.limit = (self._fits + self._too_many) // 2 if self._fits else 1
        return self._too_many - self._fits > 1
