"""Takes the place of `tooluse1 run` and `verify`. A run goes on until a test opens its gate.

Each process leaves a note of what it saw in the folder `gates` beside the Hub cache.
"""

import json
import os
import sys
import time
from pathlib import Path

from tests.support.stores import results_file
from tooluse1.runner.checkpoint import path_for

flags = dict(zip(sys.argv, sys.argv[1:], strict=False))
output, status = Path(flags["--output"]), Path(flags["--status-file"])
seen = {"argv": sys.argv[1:], "environment": dict(os.environ), "pid": os.getpid()}

if sys.argv[1] == "verify":
    upload = json.loads(Path(sys.argv[2]).read_bytes())
    if upload.get("unloadable"):
        print(f"loading in {Path.cwd()}")
        status.write_text(json.dumps({"error": {"code": "out_of_memory", "message": "Full."}}), encoding="utf-8")
    else:
        output.write_text(json.dumps(seen | {"verdict": "mismatch", "upload": upload}), encoding="utf-8")
    sys.exit(1)

print("at work")
checkpoint, name = path_for(output), flags["--model"].partition("/")[2]
seen["checkpoint"] = checkpoint.read_text(encoding="utf-8") if checkpoint.exists() else ""
checkpoint.write_text(seen["checkpoint"] + "a reply\n", encoding="utf-8")
status.write_text(json.dumps({"done": seen["checkpoint"].count("\n") + 1, "total": 564}), encoding="utf-8")
(gates := Path(os.environ["HF_HUB_CACHE"]).with_name("gates")).mkdir(exist_ok=True)
(draft := gates / f"{name}.draft").write_text(json.dumps(seen), encoding="utf-8")
draft.replace(gates / f"{name}.json")
while not (gates / f"{name}.open").exists():
    time.sleep(0.1)
output.write_bytes(results_file(flags["--model"], revision=flags["--revision"]))
checkpoint.unlink()
