"""The app's peak memory when many of the largest files arrive at once, and when many people read one of them.

Run `python -m benchmarks.store_load` on Linux. Exits 1 if a target is missed.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx

from benchmarks.store_data import real_file
from benchmarks.store_rig import peak_mb, post, report, stage, unmet
from benchmarks.store_scale import App, launched

UPLOADS, READERS, FILE_BYTES, MEMORY_MB = 16, 10, 58_000_000, 1000


def large_file(model: str) -> bytes:
    results = json.loads(real_file(model))
    padding = "More words. " * (FILE_BYTES // len(results["records"]) // 12)
    results["records"] = [
        {"case": record["case"], "protocol": record["protocol"], "outputs": [record["outputs"][0] + padding]}
        for record in results["records"]
    ]
    return json.dumps(results).encode()


def upload(client: httpx.Client, url: str, body: bytes) -> str:
    return post(client, f"{url}/api/v1/submissions", body).raise_for_status().json()["id"]


def report_memory(title: str, app: App) -> bool:
    peak = peak_mb(app.pid)
    return report(title, f"{peak:.0f} MB", unmet({f"under {MEMORY_MB} MB": peak < MEMORY_MB}))


def main() -> int:
    files = [large_file(f"org/large-{number}") for number in range(UPLOADS)]
    with (
        stage("folder") as (settings, _),
        httpx.Client(timeout=900, trust_env=False) as client,
        ThreadPoolExecutor(UPLOADS) as pool,
    ):
        with launched(settings, 0) as app:
            first, *_ = pool.map(partial(upload, client, app.url), files)
            met = [report_memory(f"{UPLOADS} uploads of {len(files[0]) / 1e6:.0f} MB at once", app)]
        with launched(settings, UPLOADS) as app:  # A new process has nothing cached.
            for reply in pool.map(client.get, [f"{app.url}/api/v1/submissions/{first}/cases"] * READERS):
                reply.raise_for_status()
            met.append(report_memory(f"{READERS} readers of one of them", app))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
