"""Alarms."""

from typing import Any

from tooluse1.suites.tooltalk.world import CLOCK, Record, World, parse_range, parse_time


def add(world: World, time: Any) -> Record:
    parse_time(time, "time", CLOCK)
    alarm_id = world.new_id("AddAlarm", 4, 4)
    world.writable_table("Alarm")[alarm_id] = {"alarm_id": alarm_id, "time": time}
    return {"alarm_id": alarm_id}


def delete(world: World, alarm_id: Any) -> Record:
    world.record("Alarm", "alarm", alarm_id)
    del world.writable_table("Alarm")[alarm_id]
    return {"status": "success"}


def find(world: World, start_range: Any = None, end_range: Any = None) -> Record:
    table = world.table("Alarm")
    if table is None:
        return {"alarms": []}
    start, end = parse_range(CLOCK, optional=True, start_range=start_range, end_range=end_range)
    return {"alarms": [dict(a) for a in table.values() if start <= parse_time(a["time"], "time", CLOCK) <= end]}
