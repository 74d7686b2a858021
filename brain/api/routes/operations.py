"""Health, jobs, export and import."""

from brain.api.route import Route
from brain.operations import health, jobs

ROUTES = [
    Route("GET", "/health", health.check_health),
    Route("GET", "/jobs", jobs.list_jobs),
    Route("POST", "/jobs/retry", jobs.retry_jobs, writes=True),
]
