"""Sessions, episodes and the graph."""

from brain.api.route import Route
from brain.episodes import listing

ROUTES = [
    Route("GET", "/sessions", listing.list_sessions),
    Route("GET", "/episodes", listing.list_episodes),
]
