"""Every use case under `/v1`."""

from brain.api.routes import access, asking, episodes, memory, sources

ROUTES = [*asking.ROUTES, *sources.ROUTES, *episodes.ROUTES, *memory.ROUTES, *access.ROUTES]
