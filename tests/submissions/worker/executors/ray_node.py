"""One node of a Ray cluster on loopback, with one pretend GPU: `TEMP_FOLDER [HEAD_ADDRESS]`.

It is started from Ray's parts, because `ray start` always runs the dashboard's process, which asks the cloud's metadata
addresses who the provider is even with the dashboard and usage statistics off.
"""

import os
import sys
import threading
from pathlib import Path

from ray._private import ray_constants
from ray._private.node import Node
from ray._private.parameter import RayParams

assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray would look for a route to the internet, and listen on it"
assert callable(Node.start_api_server)
Node.start_api_server = lambda *_, **__: None

del os.environ["PYTHONPATH"]  # A job has to find the checkout by itself.
temp, *head = sys.argv[1:]
# A slow machine must not pass for a dead node, nor a full one have its jobs killed.
waits_out_limits = {"health_check_period_ms": 500, "health_check_timeout_ms": 60_000, "memory_monitor_refresh_ms": 0}
parameters = RayParams(
    node_ip_address="127.0.0.1",
    num_cpus=0,  # Ray would start a process for each, ahead of need.
    num_gpus=1,
    resources={"TPU": 0},  # Or Ray would look for some, and ask a metadata address about any it found.
    object_store_memory=80 * 2**20,
    plasma_directory=temp,
    temp_dir=temp,
    min_worker_port=0,
    max_worker_port=0,
    node_manager_port=0,
    no_monitor=True,
    include_dashboard=False,
    include_log_monitor=False,
    **({"gcs_address": head[0]} if head else {"_system_config": waits_out_limits}),
)
node = Node(parameters, head=not head)
Path("../address.draft").write_text(node.gcs_address, encoding="utf-8")
Path("../address.draft").replace("../address")
threading.Event().wait()
