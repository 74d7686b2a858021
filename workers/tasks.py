"""Each task names one use case."""

from uuid import UUID

from brain.jobs import liveness, queue, syncing
from brain.jobs.running import run_job
from brain.ledger import chain
from brain.memory.profiles.profiling import refresh_profiles
from brain.memory.repair import repair_merges
from brain.operations import reindexing, upgrade
from workers.app import app

app.task(name=liveness.SWEEP)(queue.sweep)
app.task(name="brain.seal_ledger")(chain.seal)
app.task(name="brain.advance_reindex")(reindexing.advance)
app.task(name="brain.sync_watched")(syncing.sync_watched)
app.task(name="brain.resume_upgrade")(upgrade.resume_upgrade)
app.task(name="brain.repair_merges")(repair_merges)
app.task(name="brain.refresh_profiles")(refresh_profiles)


@app.task(name=queue.TASK)  # type: ignore[untyped-decorator]
def run(id: str, express_steps: int = 0) -> None:
    run_job(UUID(id), express_steps)
