"""Cited context for one task and one caller, inside a token budget."""
