"""Fetching, against a made-up upstream on loopback."""

import hashlib
import json
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tooluse1.cli import main
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.suites import packs
from tooluse1.suites.acebench import pack as acebench
from tooluse1.suites.acebench.suite import AceBench

UPSTREAM = {
    "LICENSE": b"MIT\n",
    "data/rows.json": b'{"id": 1}\n',
    "src/texts.py": b"GREETING = 'hi'\nraise SystemExit\n",
}
PACKED = {"LICENSE": b"MIT\n", "data/rows.json": b'{"id": 1}\n', "literals.json": b'{"GREETING": "hi"}'}


def listing(files):
    return "".join(f"{hashlib.sha256(content).hexdigest()}  {path}\n" for path, content in files.items()).encode()


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLUSE1_PACKS", str(tmp_path / "packs"))
    (tmp_path / "pins").write_bytes(listing(PACKED | {"src/texts.py": UPSTREAM["src/texts.py"]}))

    def literals(sources):
        return json.dumps(acebench.read_literals(sources["src/texts.py"], world=False)).encode()

    return packs.Pack("acebench", "org/toy", "c0ffee", tmp_path / "pins", literals, "SOURCES", "By us, under MIT.")


@pytest.fixture
def upstream(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.removeprefix("/org/toy/c0ffee/")
            server.asked.append(path)
            faults = server.faults.get(path)
            self.send_response(faults.pop() if faults else 200 if path in server.files else 404)
            self.end_headers()
            self.wfile.write(server.files.get(path, b""))

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.asked = dict(UPSTREAM), {}, []
        monkeypatch.setenv("TOOLUSE1_PACK_SOURCE", f"http://me:hunter2@127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_first_need_fetches_once_however_many_ask(pack, upstream):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(packs.read, [pack] * 4)) == [PACKED] * 4
    assert sorted(upstream.asked) == sorted(UPSTREAM)
    sums = {"SHA256SUMS": listing(PACKED), "SOURCES": listing({"src/texts.py": UPSTREAM["src/texts.py"]})}
    assert tree(packs.folder(pack)) == PACKED | sums


@pytest.mark.parametrize("path", UPSTREAM)
def test_an_altered_download_saves_nothing(pack, upstream, path):
    upstream.files[path] += b"\n"
    with pytest.raises(UnavailableError, match=f"{path} does not have its pinned SHA-256"):
        packs.fetch(pack)
    assert not packs.folder(pack).exists()


def test_literals_that_differ_from_their_pin_save_nothing(pack, upstream):
    with pytest.raises(UnavailableError, match="other texts"):
        packs.fetch(replace(pack, literals=lambda sources: b"{}"))
    assert not packs.folder(pack).exists()


@pytest.mark.parametrize("path", ["LICENSE", "data/rows.json"])
def test_a_passing_fault_is_retried(pack, upstream, path):
    upstream.faults[path] = [503]
    assert packs.read(pack) == PACKED


def test_offline_says_what_to_do(pack):
    with pytest.raises(UnavailableError, match=r"could not be reached.*tooluse1 fetch acebench.*TOOLUSE1_PACKS"):
        packs.read(pack)


def test_a_failure_is_remembered_by_read_but_not_by_fetch(pack, upstream):
    upstream.faults["LICENSE"] = [404]
    for _ in range(2):
        with pytest.raises(UnavailableError, match="HTTP 404") as raised:
            packs.read(pack)
    assert upstream.asked == ["LICENSE"]
    assert "hunter2" not in raised.value.message
    assert packs.fetch(pack)


def test_a_failure_is_forgotten(pack, upstream, monkeypatch):
    monkeypatch.setattr(packs, "RETRY_AFTER_SECONDS", 0)
    upstream.faults["LICENSE"] = [404]
    with pytest.raises(UnavailableError):
        packs.read(pack)
    assert packs.read(pack) == PACKED


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b"{}"), lambda path: path.unlink()])
def test_damage_is_refused_until_fetch_repairs_it(pack, upstream, damage):
    packs.fetch(pack)
    damage(packs.folder(pack) / "data/rows.json")
    (packs.folder(pack) / "notes.txt").write_bytes(b"mine")
    with pytest.raises(UnavailableError, match=r"damaged: data/rows\.json"):
        packs.read(pack)
    assert packs.fetch(pack)
    assert packs.read(pack) == PACKED
    assert (packs.folder(pack) / "notes.txt").read_bytes() == b"mine"


def test_bad_settings_are_named(pack, monkeypatch):
    monkeypatch.setenv("TOOLUSE1_PACK_SOURCE", "mirror")
    with pytest.raises(InputError, match="TOOLUSE1_PACK_SOURCE"):
        packs.fetch(pack)
    monkeypatch.setenv("TOOLUSE1_PACKS", str(pack.pins))
    with pytest.raises(UnavailableError, match="Set TOOLUSE1_PACKS to a writable folder"):
        packs.fetch(pack)


def test_the_command(pack, upstream, monkeypatch, capsys):
    monkeypatch.setattr(AceBench, "pack", pack)

    def fetch(name):
        with pytest.raises(SystemExit) as stop:
            main(["fetch", name])
        return stop.value.code, capsys.readouterr().out

    status, out = fetch("acebench")
    assert status == 0 and "is now in" in out and "By us, under MIT." in out
    status, out = fetch("acebench-zh")
    assert status == 0 and "was already in" in out
    assert fetch("nothing")[0] == 2
    shutil.rmtree(packs.folder(pack))
    upstream.files.clear()
    assert fetch("acebench")[0] == 1


def test_reading_a_world_without_running_it():
    source = '''
class Shop:
    def __init__(self):
        self.stock: dict = {1: "tea"}
        self.open = True
    def buy(self, item):
        """Not a reply."""
        if item["key"].strftime("%Y %m"):
            return {"message": f"Sold {item['a b']}!", "note": "好"}
        return "Out of stock" or "Out of stock"
    def _helper(self):
        return "Not an API"
'''
    assert acebench.read_literals(source.encode(), world=True) == {
        "Shop.stock": {1: "tea"},
        "Shop.open": True,
        "Shop.buy()": ["Sold {}!", "好", "Out of stock"],
    }


def test_the_pins_describe_the_shared_pack(shared):
    folder, pinned = shared / "packs/acebench", acebench.PACK
    assert pinned.listing(pinned.files) == (folder / "SHA256SUMS").read_bytes()
    assert pinned.listing(pinned.sources) == (folder / pinned.source_sums).read_bytes()
    assert pinned.digest == "sha256:57bde8434e87e01acef118cb7d208dfccf7c1b5a81290c4a3351857acc178ea7"


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("all_proxy", "socks5://me:hunter2@127.0.0.1:{port}", "pip install socksio"),
        ("https_proxy", "bogus://me:hunter2@127.0.0.1:{port}", "check HTTPS_PROXY"),
        ("https_proxy", "http://me:hunter2@127.0.0.1:port", "check HTTPS_PROXY"),
        ("SSL_CERT_FILE", "absent.pem", "SSL_CERT_FILE"),
    ],
)
def test_unusable_network_settings_are_named(pack, upstream, monkeypatch, name, value, remedy):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv(name, value.format(port=upstream.server_port))
    with pytest.raises(UnavailableError, match=remedy) as raised:
        packs.read(pack)
    assert "hunter2" not in raised.value.message
