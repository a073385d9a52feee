"""An MCP server made with the official SDK. As a script it serves stdio. A call to a tool leaves the file `called`."""

from pathlib import Path
from typing import Literal

from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel


class Place(BaseModel):
    city: str
    floor: int


def make_server():
    server = FastMCP("rooms", log_level="ERROR")

    @server.tool()
    def book_room(place: Place, size: Literal["small", "large"], note: str | None = None) -> str:
        """Book a meeting room. It is held for an hour."""
        Path("called").touch()
        return "booked"

    @server.tool()
    def list_rooms() -> list[str]:
        """List the rooms."""
        Path("called").touch()
        return []

    return server


if __name__ == "__main__":
    make_server().run()
