"""Fits a conversation to a chat template, here or behind a server, that does not take every role in every place."""

from collections.abc import Sequence

from tooluse1.core.episodes import Message


def fold_roles(
    messages: Sequence[Message], *, system_role: bool, late_system: bool, repeated_roles: bool = True
) -> list[Message]:
    """Fold what the template cannot take into the neighbouring turn, joined by a blank line.

    Args:
        messages: The conversation.
        system_role: Whether the template takes a system message at all.
        late_system: Whether it takes one after the start.
        repeated_roles: Whether it takes two turns in a row from one role.
    """
    folded: list[Message] = []
    folding = False
    for message in messages:
        role = message["role"]
        if role == "system" and folded and not late_system:
            role = "assistant"  # a simulated user is shown its own earlier words as system messages
        if is_folded := role == "system" and not system_role:
            role = "user"
        repeats = folded and folded[-1]["role"] == role and role != "tool" and "tool_calls" not in folded[-1]
        if repeats and (folding or not repeated_roles):
            folded[-1] = {**message, "role": role, "content": f"{folded[-1]['content']}\n\n{message['content']}"}
        else:
            folded.append({**message, "role": role})
        folding = is_folded
    return folded
