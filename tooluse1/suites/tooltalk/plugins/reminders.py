"""Reminders."""

from typing import Any

from tooluse1.suites.tooltalk.world import Record, ToolError, World, parse_time


def add(world: World, task: Any, due_date: Any = None) -> Record:
    table = world.writable_table("Reminder")
    if due_date is not None:
        parse_time(due_date, "due_date")
    reminder_id = world.new_id("AddReminder", 2, 4)
    table[reminder_id] = {"reminder_id": reminder_id, "task": task, "due_date": due_date, "status": "pending"}
    return {"reminder_id": reminder_id}


def complete(world: World, reminder_id: Any) -> Record:
    reminder = world.record("Reminder", "reminder", reminder_id)
    if reminder["status"] == "complete":
        raise ToolError("That reminder is already complete.")
    reminder["status"] = "complete"
    return {"status": "success"}


def delete(world: World, reminder_id: Any) -> Record:
    world.record("Reminder", "reminder", reminder_id)
    del world.writable_table("Reminder")[reminder_id]
    return {"status": "success"}


def get(world: World) -> Record:
    return {"reminders": [dict(reminder) for reminder in (world.table("Reminder") or {}).values()]}
