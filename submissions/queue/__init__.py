"""The job queue: vetting requests, their order and states, the GPU budget and workers' heartbeats."""
