import hashlib
import os
import zipfile
from dataclasses import replace

import pytest

from tooluse1.core.errors import UnavailableError
from tooluse1.suites import packs
from tooluse1.suites.wheels import WheelPack


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """A wheel in a folder that stands for the user's index. Its dependency exists nowhere."""
    wheel = tmp_path / "index" / "toy_data-1.0-py3-none-any.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        metadata = "Metadata-Version: 2.1\nName: toy-data\nVersion: 1.0\nRequires-Dist: toy-absent\n"
        archive.writestr("toy_data-1.0.dist-info/METADATA", metadata)
        archive.writestr("toy_data-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    settings = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": wheel.parent, "PIP_CONFIG_FILE": os.devnull}
    for name, value in (settings | {"TOOLUSE1_PACKS": tmp_path / "packs"}).items():
        monkeypatch.setenv(name, str(value))
    return WheelPack("toy", "toy-data", "1.0", hashlib.sha256(wheel.read_bytes()).hexdigest(), "By us.")


def test_the_wheel_comes_alone_from_the_users_index_and_is_checked_at_each_use(pack, tmp_path):
    assert packs.read(pack) == {pack.filename: (tmp_path / "index" / pack.filename).read_bytes()}
    assert not packs.fetch(pack)
    (packs.folder(pack) / pack.filename).write_bytes(b"other")
    with pytest.raises(UnavailableError, match="tooluse1 fetch toy"):
        packs.read(pack)


@pytest.mark.parametrize(
    ("change", "message"), [({"sha256": "0" * 64}, "pinned SHA-256"), ({"version": "2.0"}, "toy-data==2.0` failed")]
)
def test_another_wheel_or_none_saves_nothing(pack, change, message):
    with pytest.raises(UnavailableError, match=message):
        packs.read(replace(pack, **change))
    assert not packs.folder(pack).exists()
