"""Writing a first suite from a tools file, an MCP server or an agent log, for `tooluse1 init`."""
