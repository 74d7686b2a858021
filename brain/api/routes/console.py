"""The use cases that the console adds to `/v1`."""

from brain.api.route import Route
from brain.console import recent
from brain.console.viewer import excerpts

ROUTES = [
    Route("POST", "/excerpt", excerpts.excerpt),
    Route("GET", "/recent-episodes", recent.recent_episodes),
]
