"""Every use case under `/v1`."""

from brain.api.routes import access, console, episodes, memory, operations, search, sources, verify

ROUTES = [
    route for each in (search, verify, sources, episodes, memory, access, operations, console) for route in each.ROUTES
]
