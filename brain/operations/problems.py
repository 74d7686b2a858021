"""What is wrong with the sources that a caller may read, and what mends it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self
from uuid import UUID

from pydantic import Field

from brain.access.caller import Caller
from brain.access.transactions import View
from brain.evidence.listing import artifacts_of
from brain.evidence.origins import availability_at_a_glance
from brain.ingest.connections.admin import list_connections
from brain.messages import Listing, Reply
from brain.operations.jobs import jobs_of
from brain.store import tables as t

MOST_EXAMPLES = 5

# By kind: what is said of the things that have the problem, and the command that mends it.
KINDS = {
    "failed": ("Sources whose job failed", "brain jobs retry"),
    "missing": ("Sources that are gone", "brain sync; or brain relink OLD NEW; or brain forget ID"),
    "forbidden": ("Sources that the server may not read; restore its access first", "brain sync"),
    "unreachable": ("Sources whose mount, bucket or service does not answer; restore it first", "brain sync"),
    "invalid": ("Sources that cannot be parsed", "brain understand ID; or brain forget ID"),
    "changed": ("Sources that have changed since they were read", "brain understand"),
    "moved": ("Sources that have moved since they were read", "brain understand"),
    "pending": ("Sources that are registered and not understood", "brain understand"),
    "unsynced": ("Folders whose last sync failed", "brain sync"),
}


class Example(Reply):
    id: UUID
    uri: str
    reason: str | None


class Problem(Reply):
    kind: str
    summary: str
    count: int = 1
    remedy: str = Field(description="The command that mends it.")
    examples: list[Example] = []

    @classmethod
    def of(cls, kind: str, cases: Sequence[Example]) -> Self:
        summary, remedy = KINDS[kind]
        return cls(kind=kind, summary=summary, count=len(cases), remedy=remedy, examples=[*cases[:MOST_EXAMPLES]])


def source_problems(view: View) -> list[Problem]:
    cases = defaultdict(list)
    for kind, example in (*_troubled_sources(view), *_troubled_folders(view)):
        cases[kind].append(example)
    return [Problem.of(kind, cases[kind]) for kind in KINDS if kind in cases]


def connection_problems(caller: Caller, space: str | None) -> list[Problem]:
    """For the admins of `/`."""
    problems = []
    for connection in list_connections(caller, Listing(space=space, limit=1000)).connections:
        if connection.trouble:
            example = Example(id=connection.id, uri=connection.url, reason=connection.trouble)
            summary = f"A {connection.kind} connection that is not in step"
            problems.append(Problem(kind="connection", summary=summary, remedy=connection.remedy, examples=[example]))
    return problems


def _troubled_sources(view: View) -> Iterator[tuple[str, Example]]:
    """A source that is being worked on is no problem, whatever it was before."""
    unfinished = {job.id: job for job in view.db.scalars(jobs_of(view).where(t.Job.state != t.JobState.DONE))}
    sources = artifacts_of(view).where(t.Artifact.root != t.MANAGED).order_by(t.Artifact.uri)
    for artifact in view.db.scalars(sources.execution_options(yield_per=1000)):
        if (job := unfinished.get(artifact.id)) is None:
            kind, reason = _condition(view, artifact)
        else:
            kind, reason = job.state, job.error
        if kind in KINDS:
            yield str(kind), Example(id=artifact.id, uri=artifact.uri, reason=reason)


def _condition(view: View, artifact: t.Artifact) -> tuple[str, str | None]:
    availability, reason = availability_at_a_glance(artifact, view.rights.policy)
    is_waiting = availability == t.Availability.AVAILABLE and artifact.status in (t.Status.PENDING, t.Status.INDEXED)
    return (t.Status.PENDING, None) if is_waiting else (availability, reason)


def _troubled_folders(view: View) -> Iterator[tuple[str, Example]]:
    troubled = view.select(t.Folder).where(t.Folder.trouble.is_not(None)).order_by(t.Folder.uri)
    for folder in view.db.scalars(troubled):
        yield "unsynced", Example(id=folder.id, uri=folder.uri, reason=folder.trouble)
