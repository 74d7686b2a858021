"""The artifacts that a caller may read."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import selectinload

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import NotFound
from brain.evidence.origins import availability_at_a_glance, availability_now, is_snapshot_stale
from brain.evidence.views import Artifact
from brain.messages import Label, Listing, Page
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among


class SourceFilter(Listing):
    name: Label | None = Field(None, description="Part of the file's name or title.")
    kind: Label | None = None
    status: t.Status | None = None
    availability: t.Availability | None = None


class Artifacts(Page):
    artifacts: list[Artifact]


def artifacts_of(view: View) -> Select[t.Artifact]:
    return select(t.Artifact).where(t.Artifact.parts.any(view.permits(t.Part)))


def find_artifact(view: View, id: UUID) -> t.Artifact:
    if artifact := view.db.scalar(artifacts_of(view).where(t.Artifact.id == id)):
        return artifact
    raise NotFound(f"there is no artifact {id}")


def list_artifacts(caller: Caller, request: SourceFilter) -> Artifacts:
    with reading(caller, request.space) as view:
        listed = (t.Artifact.root != t.MANAGED) | t.Artifact.parts.any(t.Part.size > 0)
        query = artifacts_of(view).where(listed).options(selectinload(t.Artifact.parts))
        if request.name:
            names = func.concat(t.Artifact.name, "\n", t.Artifact.title).collate("default")
            query = query.where(names.icontains(request.name, autoescape=True))
        if request.kind:
            query = query.where(t.Artifact.kind == request.kind)
        if request.status:
            query = query.where(t.Artifact.status == request.status)
        if request.availability:
            query = query.where(among(t.Artifact.id, _filter_by_availability(view, query, request.availability)))
        rows, cursor = page(view.db, query, request, t.Artifact.uri)
        return Artifacts(artifacts=[describe(view, row) for row in rows], cursor=cursor)


def get_artifact(caller: Caller, id: UUID) -> Artifact:
    with reading(caller) as view:
        return describe(view, find_artifact(view, id))


def describe(view: View, row: t.Artifact) -> Artifact:
    artifact = Artifact.of(row, view.rights, view.scopes)
    artifact.availability, artifact.reason = availability_now(row, view.rights.policy)
    if row.snapshot and not artifact.reason and is_snapshot_stale(row):
        artifact.reason = "the file has changed since its snapshot; `brain snapshot ID` takes a new one"
    return artifact


def _filter_by_availability(view: View, query: Select[t.Artifact], wanted: t.Availability) -> list[UUID]:
    """A row does not know that its file is gone until the next sync."""
    rows = view.db.scalars(query.execution_options(yield_per=1000))
    return [row.id for row in rows if availability_at_a_glance(row, view.rights.policy)[0] == wanted]
