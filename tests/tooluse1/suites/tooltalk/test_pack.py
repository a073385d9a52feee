"""The pack's recipe. Upstream's source is not at hand, so one in its style is written from the pack's literals."""

import functools
import hashlib
import json
import shutil
import threading
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tooluse1.suites import packs
from tooluse1.suites.tooltalk.pack import PACK


def test_the_pins_are_the_reference_packs(shared):
    folder = shared / "packs/tooltalk"
    assert PACK.listing(PACK.files) == (folder / "SHA256SUMS").read_bytes()
    assert PACK.listing(PACK.sources) == (folder / "SOURCE_SHA256SUMS").read_bytes()


def source_of(literals):
    """Attributes come through a base class, a module constant and the defaults. Running it would raise."""
    lines = ["raise SystemExit"]
    for tool in literals["tools"]:
        name = tool["name"]
        lines += [f"{name}_DB = {tool['database_name']!r}", f"class {name}Base(API, ABC):", "    is_action = None"]
        lines += [f"    database_name = {name}_DB"] * (tool["database_name"] is not None)
        lines += [f"class {name}({name}Base):", *["    requires_auth = True"] * tool["requires_auth"]]
        lines += [f"    {key} = {tool[key]!r}" for key in ("description", "parameters", "output", "is_action")]
    for plugin in literals["plugins"]:
        lines += [f"class {plugin['name']}Suite(APISuite):", f"    apis = [{', '.join(plugin['tools'])}]"]
        lines += [f"    {key} = {plugin[key]!r}" for key in ("name", "description")]
    suites = ", ".join(plugin["name"] + "Suite" for plugin in literals["plugins"])
    tools = ", ".join(tool["name"] for tool in literals["tools"])
    return dict.fromkeys(PACK.sources, "") | {
        "src/tooltalk/apis/alarm.py": "\n".join(lines),
        "src/tooltalk/apis/__init__.py": f"ALL_SUITES = [{suites}]\nALL_APIS = [{tools}]",
        "src/tooltalk/evaluation/evaluate_openai.py": (
            f"class OpenAIPredictor:\n    system_prompt = {literals['system_prompt']!r}"
        ),
    }


def test_a_fetch_rebuilds_the_pack(shared, tmp_path, monkeypatch):
    original, served = shared / "packs/tooltalk", tmp_path / "mirror" / PACK.repository / PACK.commit
    pins = PACK.listing(PACK.files)
    for path in set(PACK.files) - {"literals.json"}:
        (served / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original / path, served / path)
    for path, text in source_of(json.loads((original / "literals.json").read_bytes())).items():
        (served / path).parent.mkdir(parents=True, exist_ok=True)
        (served / path).write_bytes(text.encode())
        pins += f"{hashlib.sha256(text.encode()).hexdigest()}  {path}\n".encode()
    (tmp_path / "pins").write_bytes(pins)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("TOOLUSE1_PACK_SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TOOLUSE1_PACKS", str(tmp_path / "packs"))
        try:
            fetched = packs.read(replace(PACK, pins=tmp_path / "pins"))
        finally:
            server.shutdown()
    assert fetched == {path: (original / path).read_bytes() for path in PACK.files}
