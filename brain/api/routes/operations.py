"""Looking after a brain. Bundles are streamed, so `brain.api.bundles` has their routes."""

from brain.api.route import Route
from brain.ingest.notes import migration
from brain.operations import evaluation, health, jobs, reindex

ROUTES = [
    Route("GET", "/health", health.check_health),
    Route("POST", "/evaluate", evaluation.evaluate),
    Route("GET", "/jobs", jobs.list_jobs),
    Route("POST", "/jobs/retry", jobs.retry_jobs, writes=True),
    Route("GET", "/index", reindex.describe_index),
    Route("POST", "/reindex", reindex.reindex, writes=True),
    Route("POST", "/artifacts/{id}/migrate", migration.migrate, writes=True),
]
