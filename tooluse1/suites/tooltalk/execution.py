"""Running a call: the checks that come before any tool, and the world that a turn starts from."""

from typing import Any

from tooluse1.suites.tooltalk.data import Conversation, Data, Step, Tool
from tooluse1.suites.tooltalk.plugins import HANDLERS
from tooluse1.suites.tooltalk.world import ToolError, World, shown


def world_before(data: Data, conversation: Conversation, turn: int) -> World:
    """Fresh databases after the ground truth's earlier calls: nothing that the model did outlasts its turn."""
    world = World(data.databases, conversation)
    for earlier in conversation.turns[:turn]:
        for step in earlier.gold:
            execute(data, world, step.tool, step.arguments)
    return world


def execute(data: Data, world: World, name: str, arguments: dict[str, Any] | None) -> Step:
    if arguments is None:
        return Step(name, None, exception='The call could not be read. It needs a "name" and an "arguments" object.')
    tool = data.tools.get(name)
    if tool is None:
        return Step(name, arguments, exception=f"There is no tool {shown(name)}.")
    recorded = arguments
    if tool.requires_auth:
        if world.token is None:
            return Step(name, arguments, exception="No user is logged in. Log in or register first.")
        recorded = arguments | {"session_token": world.token}
        arguments = {key: value for key, value in arguments.items() if key != "session_token"}
    try:
        if world.token is not None and name in ("UserLogin", "RegisterUser"):
            raise ToolError(f"{shown(world.username)} is logged in. Log out first.")
        return Step(name, recorded, _run(world, tool, arguments))
    except ToolError as error:
        return Step(name, recorded, exception=str(error))


def _run(world: World, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    if missing := [name for name, schema in tool.parameters.items() if schema["required"] and name not in arguments]:
        raise ToolError(f"{tool.name} is missing required arguments: {', '.join(missing)}.")
    if unknown := [name for name in arguments if name not in tool.parameters]:
        raise ToolError(f"{tool.name} has no argument {shown(unknown[0])}.")
    try:
        return HANDLERS[tool.name](world, **arguments)
    except (TypeError, AttributeError):
        wrong = [
            f"{name} must be {'an array' if kind is list else 'a string'}"
            for name, value in arguments.items()
            if not isinstance(value, kind := list if tool.parameters[name]["type"] == "array" else str)
        ]
        raise ToolError(f"Wrong type: {'; '.join(wrong) or 'check the arguments'}.") from None
