"""Weather."""

from datetime import timedelta
from typing import Any

from tooluse1.suites.tooltalk.world import Record, ToolError, World, shown


def _look_up(world: World, database: str, location: Any, when: str) -> Record:
    place = world.database(database).get(location.lower().strip())
    if place is None:
        raise ToolError(f"There is no weather for the location {shown(location)}.")
    if when not in place:
        raise ToolError(f"There is no weather for {shown(when)} in {shown(location)}.")
    return dict(place[when])


def _day(world: World, location: Any, days_ahead: int) -> Record:
    return _look_up(world, "Weather", location, (world.now.date() + timedelta(days_ahead)).isoformat())


def current(world: World, location: Any) -> Record:
    return {"weather": _day(world, location, 0)}


def forecast(world: World, location: Any) -> Record:
    return {"forecast": [_day(world, location, days_ahead) for days_ahead in (1, 2, 3)]}


def historic(world: World, location: Any, month: Any) -> Record:
    return {"weather": _look_up(world, "HistoricWeather", location, month.lower())}
