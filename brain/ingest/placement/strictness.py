"""Changes of scope that need no one's approval, because they take readers away and add none."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from brain.access.rights import Scope
from brain.access.storage import save_policy, scope_id
from brain.access.transactions import Command
from brain.ingest.placement import sheets
from brain.ingest.placement.moves import move_parts
from brain.ingest.placement.registrations import Placement, Registered, kind_of
from brain.store import tables as t
from policies import names
from policies.facts import Action, Space


def register_again(change: Command, row: t.Artifact, request: Placement | None) -> Registered:
    """A file that is already registered stays where it is, unless the request only narrows who can read it."""
    whole = row.parts[0]
    if whole.scope_id not in change.rights.permitted(change.caller, Action.WRITE):
        return Registered.elsewhere(row.uri)
    scope, updated, reason = change.rights.scopes[whole.scope_id], False, row.reason
    if request:
        if (narrower := narrow_scope(change, scope, request)) != scope:
            move_parts(change, row, [part for part in row.parts if part.scope_id == whole.scope_id], narrower)
            scope, updated = narrower, True
        if request.space not in (None, scope.space):
            reason = f"it stays in {scope.space}; `brain move` changes that"
        updated |= _update_read_options(row, request)
    outcome: Literal["updated", "unchanged"] = "updated" if updated else "unchanged"
    return Registered(id=row.id, uri=row.uri, status=row.status, outcome=outcome, space=scope.space, reason=reason)


def narrow_scope(change: Command, scope: Scope, request: Placement) -> Scope:
    level = max(scope.classification, request.classification or scope.classification, key=lambda each: each.level)
    if request.space and names.within(request.space, scope.space):
        deeper = Scope(request.space, level)
        if not change.rights.widens(scope, deeper):
            return deeper
    return Scope(scope.space, level)


def choose_strictest(change: Command, own: Collection[int], arrival: int) -> int:
    """The scope for content of the scopes `own` that arrives in another. A tie goes to the deeper, else to `own`."""
    return ensure_scope(change, _join_scopes(change, own, arrival))


def find_stricter_scopes(change: Command, arrival: int) -> set[int]:
    """The scopes whose content would not take this one on arriving in it."""
    there = change.rights.scopes[arrival]
    return {id for id in change.rights.scopes if _join_scopes(change, [id], arrival) != there}


def tighten_parts(change: Command, artifact: t.Artifact, arrival: int) -> None:
    """Make each part at least as strict as the scope in which its file has arrived."""
    together = defaultdict(list)
    for part in artifact.parts:
        together[part.scope_id].append(part)
    for before, parts in together.items():
        if (after := choose_strictest(change, [before], arrival)) != before:
            move_parts(change, artifact, parts, change.rights.scopes[after])


def ensure_scope(change: Command, scope: Scope) -> int:
    """The scope's id. The space for what could not be placed is made sealed."""
    if scope == sheets.UNSORTED and scope.space not in change.rights.policy.spaces:
        change.lock_policy()
        save_policy(change, change.rights.policy.amend(add=[Space(scope.space, sealed=True)]))
    return scope_id(change, scope)


def _join_scopes(change: Command, own: Collection[int], arrival: int) -> Scope:
    origins, there = [change.rights.scopes[id] for id in own], change.rights.scopes[arrival]
    laxer = next((each for each in origins if names.within(there.space, each.space)), there)
    return sheets.join_scopes([*origins, there], laxer, change.rights)


def _update_read_options(row: t.Artifact, request: Placement) -> bool:
    wanted = (request.artifact_type or row.read_as, request.include_hidden or row.include_hidden)
    if wanted == (row.read_as, row.include_hidden):
        return False
    row.read_as, row.include_hidden = wanted
    row.kind = kind_of(row.name, row.read_as)
    row.status, row.signature, row.revision = t.Status.PENDING, None, None
    return True
