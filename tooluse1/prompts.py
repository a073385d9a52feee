"""The released import path of the prompts, which lives in `tooluse1.suites.tooluse1.prompts`."""

from tooluse1.suites.tooluse1.prompts import PROTOCOLS, build_messages, render_call, system_prompt

__all__ = ["PROTOCOLS", "build_messages", "render_call", "system_prompt"]
