"""Sessions, episodes and the graph."""

from brain.api.route import Route
from brain.episodes import listing
from brain.graph import added, exploring

ROUTES = [
    Route("GET", "/sessions", listing.list_sessions),
    Route("GET", "/episodes", listing.list_episodes),
    Route("GET", "/episodes/{id}", exploring.get_episode),
    Route("GET", "/graph", exploring.graph),
    Route("POST", "/trace", exploring.trace),
    Route("POST", "/why", exploring.why),
    Route("POST", "/links", added.add_link, writes=True),
    Route("DELETE", "/links/{id}", added.remove_link, writes=True),
]
