"""The released import path of fresh cases, which lives in `tooluse1.suites.tooluse1.fresh.generator`."""

from tooluse1.suites.tooluse1.fresh.generator import MAX_SEED, VERSION, VERSIONS, generate

__all__ = ["MAX_SEED", "VERSION", "VERSIONS", "generate"]
