"""Verifying claims, and moving through time."""

from brain.api.route import Route
from brain.timeline import changes, resume, windows
from brain.verify import report

ROUTES = [
    Route("POST", "/verify", report.verify),
    Route("GET", "/timeline", windows.timeline),
    Route("POST", "/resume", resume.resume),
    Route("GET", "/changes", changes.changes),
]
