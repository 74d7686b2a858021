"""Bring in the memory files that agents and people keep."""
