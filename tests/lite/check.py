"""What `tooluse1-lite` promises, checked in an environment that holds nothing else. `make test-lite` runs this."""

import hashlib
import importlib.util
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import tooluse1

ROOT = Path(__file__).resolve().parents[2]
SMALL, LARGE = (ROOT / f"data/results/SmolLM2-{size}-Instruct.tooluse1.json" for size in ("135M", "1.7B"))
support = runpy.run_path(str(ROOT / "tests/support/chat_server.py"))

assert "site-packages" in tooluse1.__file__, tooluse1.__file__
for heavy in ("torch", "transformers", "gradio", "datasets"):
    assert importlib.util.find_spec(heavy) is None, f"{heavy} was installed"

with tempfile.TemporaryDirectory() as folder:

    def cli(*words, status=0):
        command = [Path(sys.executable).with_name("tooluse1"), *map(str, words)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == status and "Traceback" not in done.stderr, (words, done.stderr)
        return done.stdout + done.stderr * bool(status)

    server = support["StandIn"]()
    cli("run", "--model", "m", "--base-url", server.url, "--limit", 2, "-o", "run.json")
    assert json.loads(cli("grade", "run.json", "--json"))["total"] == 6
    assert "Wrote" in cli("report", "run.json")
    assert "significantly better" in cli("compare", SMALL, LARGE)
    accepted = support["Raw"](201, {"id": hashlib.sha256(LARGE.read_bytes()).hexdigest()[:16]})
    server.answer = lambda body, number: accepted
    assert "Published" in cli("submit", LARGE, "--to", server.url.removesuffix("/v1"))
    server.close()
    for words in (["run", "--model", "org/model"], ["verify", LARGE]):
        assert "pip install ." in cli(*words, status=2)

try:
    tooluse1.load_results(LARGE).to_pandas()
    raise AssertionError("pandas was installed")
except tooluse1.InputError as error:
    assert "pip install pandas" in error.message
print("The light install works.")
