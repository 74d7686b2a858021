"""Every tool."""

from brain.mcp.tools import history, memory, search, verify

TOOLS = [*search.TOOLS, *verify.TOOLS, *history.TOOLS, *memory.TOOLS]
