"""Evaluating requested models: `scheduler` wakes the `Worker`, which hands each job to an `Executor`."""
