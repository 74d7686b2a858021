"""Each task names one use case."""

from uuid import UUID

from brain.access import ledger
from brain.ingest.connections import syncs
from brain.ingest.pipeline import run_job
from brain.ingest.sync import rescan
from brain.jobs import liveness, queue
from brain.memory.profiles.labels import refresh_profiles
from brain.memory.repair import repair_merges
from brain.operations import reindex, upgrade
from workers.app import app, yield_to_jobs

app.task(name=liveness.SWEEP)(queue.sweep)
app.task(name="brain.seal_ledger")(ledger.seal)
app.task(name="brain.advance_reindex")(reindex.advance)
app.task(name="brain.sync_watched")(yield_to_jobs(rescan.sync_watched))
app.task(name="brain.sync_connections")(yield_to_jobs(syncs.sync_due))
app.task(name="brain.confirm_permissions")(syncs.confirm_due)
app.task(name="brain.resume_upgrade")(yield_to_jobs(upgrade.resume_upgrade))
app.task(name="brain.resume_embedding")(yield_to_jobs(reindex.resume_embedding))
app.task(name="brain.repair_merges")(repair_merges)
app.task(name="brain.refresh_profiles")(refresh_profiles)


@app.task(name=queue.TASK)  # type: ignore[untyped-decorator]
def run(id: str, express_steps: int = 0) -> None:
    run_job(UUID(id), express_steps)
