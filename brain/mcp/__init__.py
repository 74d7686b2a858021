"""The MCP server: its tools, prompt and resources."""
