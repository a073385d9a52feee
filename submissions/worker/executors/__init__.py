"""The executors, which run a job on this machine or on a Ray cluster, and their subprocesses."""
