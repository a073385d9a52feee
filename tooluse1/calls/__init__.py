"""Tools and calls: `formats` renders and parses calls, and `values` compares their arguments."""
