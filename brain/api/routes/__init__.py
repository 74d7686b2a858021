"""Every use case under `/v1`."""

from brain.api.routes import access, asking, console, episodes, memory, operations, sources, verify

ROUTES = [
    route for each in (asking, verify, sources, episodes, memory, access, operations, console) for route in each.ROUTES
]
