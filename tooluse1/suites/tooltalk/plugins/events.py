"""The calendar."""

from typing import Any

from tooluse1.suites.tooltalk.world import Record, ToolError, World, parse_range, parse_time, shown


def _check_times(world: World, **times: Any) -> None:
    start, _ = parse_range(**times)
    if start < world.now:
        raise ToolError("An event cannot start in the past.")


def _with_user(world: World, attendees: Any) -> Any:
    if attendees is None or world.username in attendees:
        return attendees
    if not isinstance(attendees, list):
        raise ToolError("The attendees must be an array of usernames.")
    return [*attendees, world.username]


def create(
    world: World,
    name: Any,
    event_type: Any,
    start_time: Any,
    end_time: Any,
    description: Any = None,
    location: Any = None,
    attendees: Any = None,
) -> Record:
    if event_type not in ("meeting", "event"):
        raise ToolError(f'event_type must be "meeting" or "event", but is {shown(event_type)}.')
    if event_type == "meeting" and not attendees:
        raise ToolError("A meeting needs attendees.")
    _check_times(world, start_time=start_time, end_time=end_time)
    attendees = _with_user(world, attendees)
    event_id = world.new_id("CreateEvent", 8, 4)
    world.writable_table("Calendar")[event_id] = {
        "event_id": event_id,
        "name": name,
        "event_type": event_type,
        "description": description,
        "start_time": start_time,
        "end_time": end_time,
        "location": location,
        "attendees": attendees,
    }
    return {"event_id": event_id}


def delete(world: World, event_id: Any) -> Record:
    world.record("Calendar", "event", event_id)
    del world.writable_table("Calendar")[event_id]
    return {"status": "success"}


def modify(
    world: World,
    event_id: Any,
    new_name: Any = None,
    new_start_time: Any = None,
    new_end_time: Any = None,
    new_description: Any = None,
    new_location: Any = None,
    new_attendees: Any = None,
) -> Record:
    event = world.record("Calendar", "event", event_id)

    def change(**fields: Any) -> None:
        event.update({field: value for field, value in fields.items() if value is not None})

    change(name=new_name)
    if (new_start_time is None) != (new_end_time is None):
        raise ToolError("Give both new_start_time and new_end_time, or neither.")
    if new_start_time is not None:
        _check_times(world, new_start_time=new_start_time, new_end_time=new_end_time)
    change(start_time=new_start_time, end_time=new_end_time, description=new_description, location=new_location)
    change(attendees=_with_user(world, new_attendees))
    return {"status": "success"}


def query(world: World, start_time: Any, end_time: Any) -> Record:
    table = world.table("Calendar")
    if table is None:
        raise ToolError("This user has no events.")
    start, end = parse_range(start_time=start_time, end_time=end_time)

    def overlaps(event: Record) -> bool:
        begins, ends = (parse_time(event[field], field) for field in ("start_time", "end_time"))
        return start <= begins <= end or start <= ends <= end or begins <= start <= end <= ends

    return {"events": [dict(event) for event in table.values() if overlaps(event)]}
