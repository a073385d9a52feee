"""The released import path of the corpus versions, which lives in `tooluse1.suites.tooluse1.releases`."""

from tooluse1.suites.tooluse1.releases import RELEASES, VERSION, Release, fingerprint

__all__ = ["RELEASES", "VERSION", "Release", "fingerprint"]
