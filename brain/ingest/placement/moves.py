"""Move or reclassify an artifact, or one sheet of it. Everything derived from it follows in the same transaction."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from pydantic import Field
from sqlalchemy import select, update

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command, command
from brain.errors import Forbidden, Invalid, NotFound
from brain.evidence.views import Artifact
from brain.memory.storage import regroup_moved_parts
from brain.messages import Label, Request, SpacePath
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among
from policies.facts import Action, Classification


class Move(Request):
    space: SpacePath | None = None
    classification: Classification | None = None
    sheet: Label | None = Field(None, description="Move only this sheet of a workbook.")


def move(caller: Caller, id: UUID, request: Move) -> Artifact:
    """Moving a whole workbook leaves behind the sheets that were given a scope of their own."""
    if not (request.space or request.classification):
        raise Invalid("give a space, a classification, or both")
    with command(caller) as change:
        artifact = lock_artifact(change.db, id)
        administered = change.rights.permitted(caller, Action.ADMIN)
        # The reply describes the artifact, which a connected service may keep from an admin.
        visible = change.scopes | {id for id in administered if change.rights.scopes[id].audience_id is None}
        if artifact is None or not artifact.scope_ids & visible:
            raise NotFound(f"there is no artifact {id}")
        if artifact.is_managed:
            raise Invalid("text that was written in the brain stays with the memory that rests on it")
        parts = _select_parts(change, artifact, request.sheet, visible)
        before = change.rights.scopes[parts[0].scope_id]
        space, level = request.space or before.space, request.classification or before.classification
        after = replace(before, space=space, classification=level)
        _authorize(change, before, after)
        move_parts(change, artifact, parts, after)
        return Artifact.of(artifact, change.rights, visible | {parts[0].scope_id})


def move_parts(change: Command, artifact: t.Artifact, parts: Sequence[t.Part], scope: Scope) -> None:
    lock_artifact(change.db, artifact.id)
    before, after = parts[0].scope_id, scope_id(change, scope)
    ids = [part.id for part in parts]
    if "" in (part.name for part in parts):
        # Sheets that a worker has added since `parts` was loaded must not stay behind.
        together = select(t.Part.id).where(t.Part.artifact_id == artifact.id, t.Part.scope_id == before)
        ids = list(change.db.scalars(together))
    change.db.execute(update(t.Part).where(among(t.Part.id, ids)).values(scope_id=after))
    regroup_moved_parts(change.db, ids)
    change.record("move", artifacts=[artifact.id], parts=ids, space=scope.space, classification=scope.classification)


def _select_parts(change: Command, artifact: t.Artifact, sheet: str | None, visible: frozenset[int]) -> list[t.Part]:
    whole = artifact.parts[0]
    if sheet is None:
        if whole.scope_id not in visible:
            raise Forbidden("you may move only single sheets of this workbook")
        return [part for part in artifact.parts if part.scope_id == whole.scope_id]
    if named := [part for part in artifact.parts if part.name == sheet]:
        if named[0].scope_id in visible:
            return named
    elif artifact.status == t.Status.PENDING and artifact.kind == "worksheet" and whole.scope_id in visible:
        # A sheet can be set apart before it is first read, so that it is never searchable by the wrong people.
        part = t.Part(name=sheet, scope_id=whole.scope_id)
        artifact.parts.append(part)
        change.db.flush()
        return [part]
    raise NotFound(f"{artifact.name} has no sheet {sheet!r}")


def _authorize(change: Command, before: Scope, after: Scope) -> None:
    if not change.rights.allows(change.caller, Action.ADMIN, before.space):
        change.require_scope(Action.WRITE, before)
        if change.rights.widens(before, after):
            raise Forbidden(f"this would let more people read it, which takes an admin of {before.space}")
    if not change.rights.allows(change.caller, Action.ADMIN, after.space):
        change.require(Action.WRITE, after.space)
