import hashlib
import json
import shutil
import subprocess
import sys

import pytest

from tooluse1.calls.values.aliases import build
from tooluse1.core.errors import InputError
from tooluse1.core.paths import data_dir
from tooluse1.grade import NORMALISERS
from tooluse1.suites.tooluse1.suite import ToolUse1

SHIPPED = data_dir() / "aliases"
TABLES_BY_GRADER_VERSION = {"1.0.0": "1d9ac2f509bdd902", "2.0.0": "1d9ac2f509bdd902"}


def test_regenerating_gives_the_shipped_bytes(tmp_path):
    shutil.copytree(SHIPPED / "sources", tmp_path / "sources")
    written = build.build(folder=tmp_path)
    assert written == [f"aliases/{path.name}" for path in sorted(SHIPPED.glob("*.json"))]
    assert [p.name for p in SHIPPED.glob("*.json") if p.read_bytes() != (tmp_path / p.name).read_bytes()] == []

    (tmp_path / "units.json").write_bytes(b"{}")
    assert build.build(check=True, folder=tmp_path) == ["aliases/units.json"]
    assert (tmp_path / "units.json").read_bytes() == b"{}"


def test_tables_change_only_with_the_grader_version():
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(SHIPPED.glob("*.json")))).hexdigest()
    assert TABLES_BY_GRADER_VERSION[ToolUse1.grader_version] == digest[:16]


@pytest.mark.parametrize(
    ("table", "kind"),
    [("cities", "city"), ("languages", "language"), ("currencies", "currency"), ("units", "unit")],
)
def test_every_listed_name_leads_to_its_meaning(table, kind):
    meanings = json.loads((SHIPPED / f"{table}.json").read_bytes())
    names = {name: meaning for meaning, names in meanings.items() for name in names}
    astray = [name for name, meaning in names.items() if NORMALISERS[kind](name.removeprefix("=")) != meaning]
    assert [name for name in astray if f"={name}" not in names] == []


def test_a_city_in_the_wrong_zone_is_refused(tmp_path):
    shutil.copytree(SHIPPED / "sources", tmp_path / "sources")
    (tmp_path / "sources" / "cities.txt").write_text("[FR Europe/Rome]\nLyon\n", encoding="utf-8")
    with pytest.raises(InputError, match="zone and region of 'Lyon'"):
        build.build(folder=tmp_path)


def test_another_library_version_is_refused(monkeypatch):
    monkeypatch.setitem(build.PINS, "babel", "0.1")
    with pytest.raises(InputError, match=r"pip install babel==0\.1"):
        build.build(check=True)


def test_grading_reads_no_locale_library():
    script = (
        "import sys, zoneinfo; zoneinfo.reset_tzpath([]); sys.modules.update(babel=None, tzdata=None)\n"
        "from tooluse1.grade import arguments_match\n"
        "assert arguments_match('get_time', {'timezone': 'Asia/Calcutta'}, {'timezone': 'Mumbai'})"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=SHIPPED.parents[1], check=False).returncode == 0
