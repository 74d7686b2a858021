"""Take in the files that have appeared in a folder. Some may be known files under a new address.

`predecessors` finds the known files that a newcomer may be. Then the first rule that fits decides:

1. A newcomer that is a forgotten file, even an edited one, stays forgotten.
2. If exactly one file has left and exactly one newcomer has its digest, it has moved, and keeps its id and its rows.
3. Any other newcomer is a new artifact. So is a withdrawn file that returns.

A newcomer that is let in takes the strictest of its folder's scope and the scopes of the files that it may be.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, select

from brain.access.transactions import Command
from brain.addresses import find_source, name_of
from brain.evidence.names import family_of
from brain.ingest.placement.registrations import Registered, SourceOptions, add_files, kind_of
from brain.ingest.placement.strictness import choose_strictest, tighten_parts
from brain.ingest.removal import copy_tombstone
from brain.ingest.sync.predecessors import Predecessor, has_left, match_identical, match_likely
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among
from connectors.sources.base import Entry
from policies.facts import Action


def admit(change: Command, files: Sequence[Entry], options: SourceOptions) -> list[Registered]:
    """None of the files is registered yet."""
    uris = [file.address for file in files]
    query = select(t.Tombstone).where(among(t.Tombstone.uri, uris))
    tombstones = {tombstone.uri: tombstone for tombstone in change.db.scalars(query)}
    results, by_scope = [], defaultdict(list)
    for file in files:
        if (tombstone := tombstones.get(file.address)) is None:
            by_scope[options.scope_id].append(file)
        elif tombstone.is_forgotten:
            results.append(Registered.forgotten(file.address))
        else:
            by_scope[choose_strictest(change, tombstone.scope_ids, options.scope_id)].append(file)
    for scope, newcomers in by_scope.items():
        results += _admit_newcomers(change, newcomers, replace(options, scope_id=scope))
    change.db.execute(delete(t.Tombstone).where(among(t.Tombstone.uri, uris), t.Tombstone.scope_ids != []))
    return results


def admit_named(change: Command, uri: str, options: SourceOptions) -> Registered:
    """Register a file by its own name. That brings back a forgotten file, and gives a withdrawn one no new readers."""
    if (tombstone := change.db.get(t.Tombstone, uri)) is None:
        return add_files(change, [uri], options)[0]
    [result] = _add_with_strictest_scope(change, [uri], [tombstone], options)
    change.db.delete(tombstone)
    if tombstone.is_forgotten and tombstone.digest:  # or its earlier names would keep it out when it next moves
        for earlier in change.db.scalars(select(t.Tombstone).where(t.Tombstone.digest == tombstone.digest)).all():
            if earlier.is_forgotten and has_left(earlier.uri):
                change.db.delete(earlier)
    return result


def _admit_newcomers(change: Command, files: list[Entry], options: SourceOptions) -> list[Registered]:
    exact = list(match_identical(change.db, files))
    matched = {uri for identical, _ in exact for uri in identical}
    others = [file for file in files if file.address not in matched]
    # Looked for before any move is recorded, or an editor's backup would hide where the edited file came from.
    likely = match_likely(change, others, options)
    results = []
    for identical, earlier in exact:
        results += _admit_identical(change, identical, earlier, options)
    for uri, earlier in likely.items():
        results += _keep_forgotten(change, [uri], earlier) or _add_with_strictest_scope(change, [uri], earlier, options)
    unmatched = [file.address for file in others if file.address not in likely]
    return results + _report_to_caller(change, add_files(change, unmatched, options), options.scope_id)


def change_address(change: Command, artifact: t.Artifact, uri: str, *, root: str, bound: bool) -> None:
    """Its path is among the words that find it, so under another path it is indexed again."""
    if uri.removeprefix(root) != artifact.path:
        artifact.revision = None
    kind = kind_of(name_of(uri), artifact.read_as)
    if kind != kind_of(artifact.name, artifact.read_as):
        artifact.kind = kind
    artifact.root, artifact.path, artifact.name, artifact.bound = root, uri.removeprefix(root), name_of(uri), bound
    artifact.family = family_of(uri)
    artifact.availability, artifact.reason = t.Availability.MOVED, None
    change.db.flush()


def _admit_identical(
    change: Command, identical: list[str], earlier: list[Predecessor], options: SourceOptions
) -> list[Registered]:
    artifacts = [file for file in earlier if isinstance(file, t.Artifact)]
    if not artifacts and (forgotten := _keep_forgotten(change, identical, earlier)):
        return forgotten
    if len(identical) > 1 or len(artifacts) != 1:
        return _add_with_strictest_scope(change, identical, earlier, options)
    [uri], [artifact] = identical, artifacts
    lock_artifact(change.db, artifact.id)
    change_address(change, artifact, uri, root=options.root, bound=options.bound)
    artifact.registered_by, artifact.named = options.registered_by, False
    tighten_parts(change, artifact, options.scope_id)
    change.record("relink", artifacts=[artifact.id])
    moved = Registered(id=artifact.id, uri=uri, status=artifact.status, outcome="moved")
    return _report_to_caller(change, [moved], artifact.parts[0].scope_id)


def _keep_forgotten(change: Command, uris: list[str], earlier: Sequence[Predecessor]) -> list[Registered]:
    """If a predecessor was forgotten, extend its tombstone to these addresses. Otherwise return nothing."""
    tombstone = next((file for file in earlier if isinstance(file, t.Tombstone) and file.is_forgotten), None)
    if tombstone is None:
        return []
    for uri in uris:
        copy = copy_tombstone(tombstone, uri)
        copy.inode = find_source(uri).read_inode(uri)
        change.db.merge(copy)
    return [Registered.forgotten(uri) for uri in uris]


def _add_with_strictest_scope(
    change: Command, uris: list[str], earlier: Sequence[Predecessor], options: SourceOptions
) -> list[Registered]:
    scope = choose_strictest(change, {scope for file in earlier for scope in file.scope_ids}, options.scope_id)
    return _report_to_caller(change, add_files(change, uris, replace(options, scope_id=scope)), scope)


def _report_to_caller(change: Command, results: list[Registered], scope: int) -> list[Registered]:
    if not results or scope in change.rights.permitted(change.caller, Action.WRITE):
        return [result.model_copy(update={"space": change.rights.scopes[scope].space}) for result in results]
    change.record("register", artifacts=[result.id for result in results if result.id])
    return [Registered.elsewhere(result.uri) for result in results]
