"""Memories."""

from brain.api.route import Route
from brain.memory import listing

ROUTES = [
    Route("GET", "/memories", listing.list_memories),
]
