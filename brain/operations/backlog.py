"""The work that waits in the whole brain. These figures span every space, so they are for the admins of `/`."""

from datetime import timedelta

from pydantic import Field
from sqlalchemy import func, select

from brain.jobs import liveness
from brain.messages import Reply
from brain.operations.problems import Problem
from brain.store import tables as t
from brain.store.postgres import transaction

# A running job renews its lease every few seconds, so a silence this long means that no worker is at work.
SILENCE = timedelta(minutes=2)


class System(Reply):
    jobs: dict[t.JobState, int]
    queue_depth: int = Field(description="The jobs that wait for a worker.")
    queues: dict[t.Stage, int] = Field(description="The same, by stage.")
    stalled: bool = Field(description="Jobs wait, and no worker has touched one for two minutes.")
    redis_answers: bool
    database_bytes: int


def measure_system() -> System:
    job = t.Job
    with transaction(snapshot=True) as db:
        counts = db.execute(select(job.state, job.stage, func.count()).group_by(job.state, job.stage)).all()
        worked = db.scalar(select(func.max(job.updated_at) > func.now() - SILENCE).where(job.state != "queued"))
        waited = db.scalar(select(func.min(job.updated_at) < func.now() - SILENCE).where(job.state == "queued"))
        size = db.execute(select(func.pg_database_size(func.current_database()))).scalar_one()
    jobs, queues = dict.fromkeys(t.JobState, 0), dict.fromkeys(t.Stage, 0)
    for state, stage, count in counts:
        jobs[state] += count
        queues[stage] += count if state == t.JobState.QUEUED else 0
    return System(
        jobs=jobs,
        queue_depth=jobs[t.JobState.QUEUED],
        queues=queues,
        stalled=bool(waited and not worked),
        redis_answers=liveness.redis_outage() is None,
        database_bytes=size,
    )


def system_problems(system: System | None) -> list[Problem]:
    """Anyone is told what is down. Only those who may measure the system are told of its backlog."""
    outage = liveness.find_outage()
    outages = [outage] if outage else liveness.failing_tasks().values()
    problems = [Problem(kind=outage.kind, summary=outage.summary, remedy=outage.remedy) for outage in outages]
    if system and system.stalled and system.redis_answers:
        summary = "Jobs that no worker takes"
        problems.append(Problem(kind="stalled", summary=summary, count=system.queue_depth, remedy=liveness.START))
    return problems
