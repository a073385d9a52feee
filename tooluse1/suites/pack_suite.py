"""A suite whose cases come from a pack, and whose earlier versions are earlier packs."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from tooluse1.core.suite import Suite


class PackSuite(Suite):
    earlier_packs: tuple[Any, ...] = ()
    """When the pin moves, the old pack stays here under a folder name of its own, so that its rows still re-grade."""

    @abstractmethod
    def with_pack(self, pack: Any) -> Suite:
        """This suite over another pack's data. The pack is of the same kind as `pack`."""

    def at_version(self, digest: str, version: str, snapshot: Callable[[], bytes]) -> Suite:
        pack = next((pack for pack in self.earlier_packs if pack.digest == digest), None)
        if pack is None:
            return super().at_version(digest, version, snapshot)
        earlier = self.with_pack(pack)
        earlier.version = version
        return earlier
