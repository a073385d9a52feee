"""Call formats: how tools, calls and results are written in a prompt, and how calls are parsed from an output."""
