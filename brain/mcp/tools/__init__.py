"""Every tool."""

from brain.mcp.tools import asking, memory

TOOLS = [*asking.TOOLS, *memory.TOOLS]
