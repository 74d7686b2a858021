"""Health, jobs, export and import."""

from brain.api.route import Route

ROUTES: list[Route] = []
