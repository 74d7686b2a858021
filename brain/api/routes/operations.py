"""Looking after a brain. Bundles are streamed, so `brain.api.bundles` has their routes."""

from brain.api.route import Route
from brain.operations import evaluation, health, jobs, migrating, reindexing

ROUTES = [
    Route("GET", "/health", health.check_health),
    Route("POST", "/evaluate", evaluation.evaluate),
    Route("GET", "/jobs", jobs.list_jobs),
    Route("POST", "/jobs/retry", jobs.retry_jobs, writes=True),
    Route("GET", "/index", reindexing.describe_index),
    Route("POST", "/reindex", reindexing.reindex, writes=True),
    Route("POST", "/artifacts/{id}/migrate", migrating.migrate, writes=True),
]
