"""Every tool."""

from brain.mcp.tools import asking, history, memory

TOOLS = [*asking.TOOLS, *history.TOOLS, *memory.TOOLS]
