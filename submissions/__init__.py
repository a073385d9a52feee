"""The board's back end: store, intake, queue, trust checks and worker. `service.Service` is the way in."""
