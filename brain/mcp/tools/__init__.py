"""Every tool."""

from brain.mcp.tools import asking, history, memory, verify

TOOLS = [*asking.TOOLS, *verify.TOOLS, *history.TOOLS, *memory.TOOLS]
