"""Changes of scope that need no one's approval, because they take readers away and add none."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.access.rights import Scope
from brain.access.storage import save_policy, scope_id
from brain.access.transactions import Command
from brain.ingest.placement import sheets
from brain.ingest.placement.moves import move_parts
from brain.store import tables as t
from policies import names
from policies.facts import Space


def choose_strictest(change: Command, own: Collection[int], arrival: int) -> int:
    """The scope for content that had the scopes `own` and arrives in another. In a tie the deeper wins, else `own`."""
    return ensure_scope(change, _join_scopes(change, own, arrival))


def find_stricter_scopes(change: Command, arrival: int) -> set[int]:
    """The scopes whose content, on arriving in this scope, would get a stricter one."""
    destination = change.rights.scopes[arrival]
    of_files = [id for id, scope in change.rights.scopes.items() if scope.audience_id is None]
    return {id for id in of_files if _join_scopes(change, [id], arrival) != destination}


def tighten_parts(change: Command, artifact: t.Artifact, arrival: int) -> None:
    """Make each part at least as strict as the scope in which its file has arrived."""
    by_scope = defaultdict(list)
    for part in artifact.parts:
        by_scope[part.scope_id].append(part)
    for before, parts in by_scope.items():
        if (after := choose_strictest(change, [before], arrival)) != before:
            move_parts(change, artifact, parts, change.rights.scopes[after])


@contextmanager
def guard_sheets(change: Command, artifact: t.Artifact, *, edited: bool) -> Iterator[None]:
    """Rescope sheets after they are indexed again. Unless the file was edited, a sheet's name identifies it."""
    default = artifact.parts[0].scope_id
    before = {}
    if len(artifact.scope_ids) > 1:
        for part in artifact.parts:
            before[part.name] = sheets.Sheet(change.rights.scopes[part.scope_id], _load_row_hashes(change.db, part))
    yield
    if before:
        present = [part for part in artifact.parts if part.name and (part.size or part.notes)]
        after = {part.name: _load_row_hashes(change.db, part) for part in present}
        scopes = sheets.scopes_after_edit(before, after, change.rights)
        for part in present:
            may_move = edited or part.name not in before
            if may_move and ensure_scope(change, scopes[part.name]) != part.scope_id:
                move_parts(change, artifact, [part], scopes[part.name])
    # The row of a vanished sheet with a scope of its own stays, so that the sheet has that scope if it returns.
    for part in artifact.parts[1:]:
        if part.scope_id == default and not (part.size or part.notes):
            change.db.delete(part)


def _load_row_hashes(db: Session, part: t.Part) -> frozenset[int]:
    return frozenset(db.scalars(select(t.Passage.wording).where(t.Passage.part_id == part.id)))


def ensure_scope(change: Command, scope: Scope) -> int:
    """The scope's id. The first use of `/unsorted` creates that space, sealed."""
    if scope.space == sheets.UNSORTED.space and scope.space not in change.rights.policy.spaces:
        change.lock_policy()
        save_policy(change, change.rights.policy.amend(add=[Space(scope.space, sealed=True)]))
    return scope_id(change, scope)


def _join_scopes(change: Command, own: Collection[int], arrival: int) -> Scope:
    origins = [change.rights.scopes[id] for id in own]
    destination = change.rights.scopes[arrival]
    laxer = next((scope for scope in origins if names.within(destination.space, scope.space)), destination)
    return sheets.join_scopes([*origins, destination], laxer, change.rights)
