"""What people see: the ranked table, the other pages and the HTTP API."""
