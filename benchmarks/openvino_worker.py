"""OpenVINO GenAI's continuous batching as a process that `benchmarks.engine` steps. It runs in its own environment.

Reads one JSON line of settings and answers once it has loaded. Then for each line of new jobs it takes a step and
writes the finished ones.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import openvino
import openvino_genai as genai

_PRECISIONS = {"float32": "f32", "bfloat16": "bf16", "float16": "f16"}


def open_pipeline(settings: dict[str, Any]) -> Any:
    scheduler = genai.SchedulerConfig()
    scheduler.enable_prefix_caching = True
    scheduler.cache_size = 5  # in GB; left to itself, it grows until the process is killed
    scheduler.max_num_batched_tokens, scheduler.max_num_seqs = 512, 160
    precision = _PRECISIONS[settings["dtype"]]
    properties = {
        # By default it quantises keys, values and activations to 8 bits.
        "INFERENCE_PRECISION_HINT": precision,
        "KV_CACHE_PRECISION": precision,
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
        "INFERENCE_NUM_THREADS": settings["threads"],
        "ENABLE_CPU_PINNING": False,
    }
    return genai.ContinuousBatchingPipeline(settings["model"], scheduler, "CPU", properties)


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    pipeline, clock = open_pipeline(settings), getattr(time, settings["clock"])
    print(json.dumps("loaded"), flush=True)
    handles = {}
    for line in sys.stdin:
        start = clock()
        for ticket, prompt, limit in json.loads(line):
            config = genai.GenerationConfig(max_new_tokens=limit, stop_token_ids=set(settings["stop_tokens"]))
            handles[ticket] = pipeline.add_request(ticket, openvino.Tensor(np.array([prompt], np.int64)), config)
        pipeline.step()
        done = [ticket for ticket, handle in handles.items() if handle.get_status() != genai.GenerationStatus.RUNNING]
        finished = [(ticket, handles.pop(ticket).read_all()[0].generated_ids) for ticket in done]
        print(json.dumps([clock() - start, finished]), flush=True)


if __name__ == "__main__":
    main()
