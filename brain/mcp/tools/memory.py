"""Tools for memories."""

from brain.mcp.tool import Tool
from brain.memory.listing import list_memories

TOOLS = [
    Tool("brain_recall", list_memories, "List what the company has decided, ruled out or left open, with citations.")
]
