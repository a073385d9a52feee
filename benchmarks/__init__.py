"""Speed and memory, measured outside the tests. Each module runs with `python -m benchmarks.NAME`."""
