"""Verifying claims, and moving through time."""

from brain.api.route import Route
from brain.timeline import changes, resuming, travelling
from brain.verify import verifying

ROUTES = [
    Route("POST", "/verify", verifying.verify),
    Route("GET", "/timeline", travelling.timeline),
    Route("POST", "/resume", resuming.resume),
    Route("GET", "/changes", changes.changes),
]
