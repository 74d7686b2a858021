"""Sources, and understanding them."""

from brain.api.route import Route
from brain.evidence import listing, moving, registration
from brain.jobs import understanding

ROUTES = [
    Route("POST", "/artifacts", registration.register, writes=True),
    Route("GET", "/artifacts", listing.list_artifacts),
    Route("GET", "/artifacts/{id}", listing.get_artifact),
    Route("POST", "/artifacts/{id}/move", moving.move, writes=True),
    Route("GET", "/artifacts/{id}/preview", understanding.preview),
    Route("POST", "/understand", understanding.understand, writes=True),
    Route("POST", "/understand/progress", understanding.progress),
]
