"""Verifying claims, and moving through time."""

from brain.api.route import Route

ROUTES: list[Route] = []
