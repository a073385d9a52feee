"""Email and messages: two plugins with one kind of search. What is sent is not stored."""

from collections.abc import Iterable
from typing import Any

from tooluse1.suites.tooltalk.plugins.accounts import checked_address
from tooluse1.suites.tooltalk.world import Record, ToolError, World, parse_range, parse_time

_MOST_RESULTS = 5


def _search(
    world: World,
    records: Iterable[Record],
    time_field: str,
    text_fields: tuple[str, ...],
    query: Any = None,
    match_type: Any = "any",
    sender: Any = None,
    start_date: Any = None,
    end_date: Any = None,
) -> list[Record]:
    if all(given is None for given in (query, sender, start_date, end_date)):
        raise ToolError("Give at least one of query, sender, start_date and end_date.")
    if match_type not in ("any", "all"):
        raise ToolError('match_type must be "any" or "all".')
    start, end = parse_range(optional=True, start_date=start_date, end_date=end_date)
    words = set(query.lower().split()) if query else set()
    enough = any if match_type == "any" else all
    found = []
    for record in records:
        sent = parse_time(record[time_field], time_field)
        if start <= sent <= min(end, world.now) and sender in (None, record["sender"]):
            text = " ".join(record[field] for field in text_fields).lower()
            if not query or enough(word in text for word in words):
                found.append((sent, record))
    found.sort(key=lambda item: item[0], reverse=True)
    return [dict(record) for _, record in found[:_MOST_RESULTS]]


def search_inbox(world: World, **filters: Any) -> Record:
    table = world.table("Email")
    return {"emails": _search(world, table.values(), "date", ("subject", "body"), **filters) if table else []}


def search_messages(world: World, **filters: Any) -> Record:
    table = world.table("Message")
    return {"messages": [] if table is None else _search(world, table.values(), "timestamp", ("message",), **filters)}


def send_email(world: World, to: Any, subject: Any, body: Any) -> Record:
    if to and isinstance(to, str):
        raise ToolError("to must be an array of email addresses.")
    for address in to:
        checked_address(address)
    return {"email_id": world.new_id("SendEmail", 2, 4, 8)}


def send_message(world: World, receiver: Any, message: Any) -> Record:
    if message == "":
        raise ToolError("The message must not be empty.")
    return {"message_id": world.new_id("SendMessage", 8, 8)}
