"""What gets onto the board: intake, store, queue, worker and audit. The site uses `service.Service`."""
