"""Sessions, episodes and the graph."""

from brain.api.route import Route
from brain.episodes import listing
from brain.graph import links, queries

ROUTES = [
    Route("GET", "/sessions", listing.list_sessions),
    Route("GET", "/episodes", listing.list_episodes),
    Route("GET", "/episodes/{id}", queries.get_episode),
    Route("GET", "/graph", queries.graph),
    Route("POST", "/trace", queries.trace),
    Route("POST", "/why", queries.why),
    Route("POST", "/links", links.add_link, writes=True),
    Route("DELETE", "/links/{id}", links.remove_link, writes=True),
]
