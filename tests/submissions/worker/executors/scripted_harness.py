"""Takes the place of `tooluse1 run`, and does what the model's name says."""

import json
import os
import sys
import time
from pathlib import Path

flags = dict(zip(sys.argv, sys.argv[1:], strict=False))
act, status = flags["--model"].partition("/")[2], Path(flags["--status-file"])

if act == "tells":
    seen = {"argv": sys.argv[1:], "environment": dict(os.environ), "cwd": [path.name for path in Path().iterdir()]}
    Path(flags["--output"]).write_text(json.dumps(seen), encoding="utf-8")
elif act == "mismatched":
    print(f"\x1b[31mloading {Path.cwd()} with hf_{'a1' * 17} from http://10.0.0.5/x?sig=1\x1b[0m\nlast line")
    status.write_text(json.dumps({"error": {"code": "weights_mismatch", "message": "2 missing."}}), encoding="utf-8")
    sys.exit(2)
elif act == "crashes":
    raise RuntimeError("a bug")
else:
    held = b"x" * 2**27 if act == "greedy" else b""
    status.with_name("pid").write_text(str(os.getpid()), encoding="utf-8")
    status.write_text(json.dumps({"done": 7, "total": 564, "error": None}), encoding="utf-8")
    time.sleep(120)
