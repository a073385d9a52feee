"""Takes the package and its data from the checkout above, or from inside a source distribution."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        if (here / "tooluse1").is_dir():
            build_data["force_include"][str(here / "tooluse1")] = "tooluse1"
        else:
            for source, target in (
                ("tooluse1", "tooluse1"),
                ("data", "tooluse1/data"),
                ("LICENSE", "tooluse1/LICENSE"),
            ):
                build_data["force_include"][str(here.parent / source)] = target
