"""The real `tooluse1 run` on one task with a simulated user, with a server in place of the weights.

The server's port is the end of the model's name.
"""

import json
import os
import runpy
import sys
from pathlib import Path

flags = dict(zip(sys.argv, sys.argv[1:], strict=False))
Path(flags["--output"]).with_name("seen.json").write_text(json.dumps([sys.argv, dict(os.environ)]), encoding="utf-8")
# Whether a job gets --memory-gb depends on the machine's free memory.
for name in flags.keys() & {"--revision", "--dtype", "--memory-gb"}:
    del sys.argv[sys.argv.index(name) : sys.argv.index(name) + 2]
sys.argv += ["--base-url", f"http://127.0.0.1:{flags['--model'].rpartition('-')[2]}/v1"]
sys.argv += ["--subset", "agent_multi_turn", "--limit", "1", "--max-dialog-turns", "4"]
runpy.run_module("tooluse1", run_name="__main__")
