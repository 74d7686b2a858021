"""Tools for claims and time."""

from brain.mcp.tool import Tool

TOOLS: list[Tool] = []
