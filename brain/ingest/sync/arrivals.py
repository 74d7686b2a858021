"""Take in the files that have appeared in a folder, some of which are known files under a new address.

A known file has left if nothing is at its address. Only a newcomer of a known size is hashed.

1. A newcomer that is a forgotten file, even an edited one, stays forgotten.
2. If one file has left and one newcomer has its digest, it has moved: it keeps its id and all that was derived.
3. If several match, or a file of the same name has just left without ever being read, the newcomer is new.
4. So is one that has a known file's inode, or that `likeness` takes for an edit of a file that has left.
5. So is a file that was withdrawn, at its old address or another.

In the last four cases it takes the strictest of its folder's scope and those that it may have come from.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Select, delete, or_, select
from sqlalchemy.orm import Session, aliased

from brain.access.transactions import Command
from brain.evidence.origins import digest_of
from brain.ingest.placement.registrations import Registered, SourceOptions, add_artifacts, kind_of
from brain.ingest.placement.strictness import choose_strictest, find_stricter_scopes, tighten_parts
from brain.ingest.sync.forget import copy_tombstone
from brain.ingest.sync.similarity import Newcomer, match_edited, matches_tombstone
from brain.locations.addresses import name_of, store_for
from brain.locations.base import Missing, Stat
from brain.parsers.tasks import Origin
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among
from connectors.base import Unreadable
from policies.facts import Action

Former = t.Artifact | t.Tombstone


def admit(change: Command, uris: Sequence[str], terms: SourceOptions) -> list[Registered]:
    """None of `uris` is registered yet."""
    query = select(t.Tombstone).where(among(t.Tombstone.uri, uris))
    tombstones = {tombstone.uri: tombstone for tombstone in change.db.scalars(query)}
    results, by_scope = [], defaultdict(list)
    for uri in uris:
        if (tombstone := tombstones.get(uri)) is None:
            by_scope[terms.scope_id].append(uri)
        elif tombstone.is_forgotten:
            results.append(Registered.forgotten(uri))
        else:
            by_scope[choose_strictest(change, tombstone.scope_ids, terms.scope_id)].append(uri)
    for scope, newcomers in by_scope.items():
        results += _admit_newcomers(change, newcomers, replace(terms, scope_id=scope))
    change.db.execute(delete(t.Tombstone).where(among(t.Tombstone.uri, uris), t.Tombstone.scope_ids != []))
    return results


def admit_named(change: Command, uri: str, terms: SourceOptions) -> Registered:
    """Naming a file undoes its having been forgotten, and gives one that was withdrawn no new readers."""
    if (tombstone := change.db.get(t.Tombstone, uri)) is None:
        return add_artifacts(change, [uri], terms)[0]
    [result] = _add_with_strictest_scope(change, [uri], [tombstone], terms)
    change.db.delete(tombstone)
    if tombstone.is_forgotten and tombstone.digest:  # or its earlier names would bury it again when it next moves
        for earlier in change.db.scalars(select(t.Tombstone).where(t.Tombstone.digest == tombstone.digest)).all():
            if earlier.is_forgotten and _has_left(earlier.uri):
                change.db.delete(earlier)
    return result


def _admit_newcomers(change: Command, uris: list[str], terms: SourceOptions) -> list[Registered]:
    stats = _stat_files(uris)
    exact = _unedited(change.db, stats)
    matched = {uri for twins, _ in exact for uri in twins}
    # Before any is reunited, since a backup that an editor left beside an edited file would be taken for it.
    likely = _likely_origins(change, {uri: stat for uri, stat in stats.items() if uri not in matched}, terms)
    results = []
    for twins, former in exact:
        results += _admit_identical(change, twins, former, terms)
    for uri, former in likely.items():
        results += _keep_forgotten(change, [uri], former) or _add_with_strictest_scope(change, [uri], former, terms)
    strangers = [uri for uri in uris if uri not in matched and uri not in likely]
    return results + _report_to_caller(change, add_artifacts(change, strangers, terms), terms.scope_id)


def change_address(change: Command, artifact: t.Artifact, uri: str, *, root: str, bound: bool) -> None:
    """Its path is among the words that find it, so under another path it is indexed again."""
    if uri.removeprefix(root) != artifact.path:
        artifact.revision = None
    if kind_of(name_of(uri), artifact.read_as) != kind_of(artifact.name, artifact.read_as):
        artifact.kind = kind_of(name_of(uri), artifact.read_as)
    artifact.root, artifact.path, artifact.name, artifact.bound = root, uri.removeprefix(root), name_of(uri), bound
    artifact.availability, artifact.reason = t.Availability.MOVED, None
    change.db.flush()


def _admit_identical(change: Command, twins: list[str], former: list[Former], terms: SourceOptions) -> list[Registered]:
    artifacts = [file for file in former if isinstance(file, t.Artifact)]
    if not artifacts and (buried := _keep_forgotten(change, twins, former)):
        return buried
    if len(twins) > 1 or len(artifacts) != 1:
        return _add_with_strictest_scope(change, twins, former, terms)
    [uri], [artifact] = twins, artifacts
    lock_artifact(change.db, artifact.id)
    change_address(change, artifact, uri, root=terms.root, bound=terms.bound)
    artifact.registered_by, artifact.named = terms.registered_by, False
    tighten_parts(change, artifact, terms.scope_id)
    change.record("relink", artifacts=[artifact.id])
    moved = Registered(id=artifact.id, uri=uri, status=artifact.status, outcome="moved")
    return _report_to_caller(change, [moved], artifact.parts[0].scope_id)


def _keep_forgotten(change: Command, uris: list[str], former: Sequence[Former]) -> list[Registered]:
    """Empty unless one of the former files was forgotten."""
    tombstone = next((file for file in former if isinstance(file, t.Tombstone) and file.is_forgotten), None)
    if tombstone is None:
        return []
    for uri in uris:
        heir = copy_tombstone(tombstone, uri)
        heir.inode = store_for(uri).inode(uri)
        change.db.merge(heir)
    return [Registered.forgotten(uri) for uri in uris]


def _scopes_of(file: Former) -> set[int]:
    return set(file.scope_ids) if isinstance(file, t.Tombstone) else {part.scope_id for part in file.parts}


def _add_with_strictest_scope(
    change: Command, uris: list[str], former: Sequence[Former], terms: SourceOptions
) -> list[Registered]:
    scope = choose_strictest(change, {scope for file in former for scope in _scopes_of(file)}, terms.scope_id)
    return _report_to_caller(change, add_artifacts(change, uris, replace(terms, scope_id=scope)), scope)


def _report_to_caller(change: Command, results: list[Registered], scope: int) -> list[Registered]:
    if not results or scope in change.rights.permitted(change.caller, Action.WRITE):
        return [each.model_copy(update={"space": change.rights.scopes[scope].space}) for each in results]
    change.record("register", artifacts=[each.id for each in results if each.id])
    return [Registered.elsewhere(each.uri) for each in results]


def _stat_files(uris: Iterable[str]) -> dict[str, Stat]:
    stats = {}
    for uri in uris:
        with suppress(Unreadable):
            stats[uri] = store_for(uri).stat(uri)
    return stats


def _unedited(db: Session, stats: dict[str, Stat]) -> list[tuple[list[str], list[Former]]]:
    """Newcomers with one digest, and the files with it that have left."""
    departed = _departed(db, {stat.size for stat in stats.values()})
    alike = _by_digest(uri for uri, stat in stats.items() if stat.size in departed)
    return [
        (twins, former) for digest, twins in alike.items() if (former := departed[stats[twins[0]].size].get(digest))
    ]


def _likely_origins(change: Command, stats: dict[str, Stat], terms: SourceOptions) -> dict[str, list[Former]]:
    if not stats:
        return {}
    db, guarded = change.db, find_stricter_scopes(change, terms.scope_id)
    inodes = {uri: store_for(uri).inode(uri) for uri in stats}
    owners, unread = _by_inode(db, inodes.values(), guarded), _left_unread(db, stats)
    stricter, removed = _left_stricter(db, guarded, terms), _left_removed(db, guarded, terms)

    def origins(uri: str) -> list[Former]:
        newcomer = Newcomer(Origin(uri, terms.read_as, terms.include_hidden), stats[uri], inodes[uri])
        return [
            *owners[newcomer.inode],
            *unread.get(name_of(uri), []),
            *match_edited(db, newcomer, stricter),
            *(tombstone for tombstone in removed if matches_tombstone(newcomer, tombstone)),
        ]

    return {uri: found for uri in stats if (found := origins(uri))}


def _by_inode(db: Session, inodes: Iterable[str | None], guarded: set[int]) -> dict[str | None, list[Former]]:
    """The stricter or forgotten files that certainly are these, whatever lies at their old addresses now."""
    certain = {inode for inode in inodes if inode and not inode.endswith(":")}
    artifacts = select(t.Artifact).where(among(t.Artifact.inode, certain), _artifact_guarded(guarded))
    tombstones = select(t.Tombstone).where(among(t.Tombstone.inode, certain), _tombstone_guarded(guarded))
    owners = defaultdict(list)
    for file in (*db.scalars(artifacts), *db.scalars(tombstones)):
        owners[file.inode].append(file)
    return owners


def _artifact_guarded(scope_ids: set[int]) -> ColumnElement[bool]:
    return t.Artifact.parts.any(among(t.Part.scope_id, scope_ids))


def _tombstone_guarded(scope_ids: set[int]) -> ColumnElement[bool]:
    return or_(t.Tombstone.scope_ids == [], t.Tombstone.scope_ids.overlap(sorted(scope_ids)))


def _by_digest(uris: Iterable[str]) -> dict[bytes, list[str]]:
    twins = defaultdict(list)
    for uri in uris:
        with suppress(Unreadable):
            twins[digest_of(Origin(uri))].append(uri)
    return twins


def _departed(db: Session, sizes: set[int]) -> dict[int, dict[bytes, list[Former]]]:
    """The known files of these sizes that have left, by size and digest."""
    latest = _last_revisions().where(among(t.Revision.size, sizes))
    known = [(file, last.size, last.digest) for file, last in db.execute(latest) if file.has_original]
    buried = db.execute(select(t.Tombstone, t.Tombstone.size, t.Tombstone.digest).where(among(t.Tombstone.size, sizes)))
    departed: dict[int, dict[bytes, list[Former]]] = {}
    for file, size, digest in (*known, *buried):
        if _has_left(file.uri):
            departed.setdefault(size, {}).setdefault(digest, []).append(file)
    return departed


def _left_stricter(db: Session, guarded: set[int], terms: SourceOptions) -> list[tuple[t.Artifact, t.Revision]]:
    """In another kind of store, only those known to be missing, so that a slow bucket holds up no local folder."""
    at_hand = t.Artifact.root.startswith(f"{urlsplit(terms.root).scheme}:")
    is_missing = t.Artifact.availability == t.Availability.MISSING
    query = _last_revisions().where(_artifact_guarded(guarded), at_hand | is_missing)
    return [(file, last) for file, last in db.execute(query) if file.has_original and _has_left(file.uri)]


def _left_removed(db: Session, guarded: set[int], terms: SourceOptions) -> list[t.Tombstone]:
    at_hand = t.Tombstone.uri.startswith(f"{urlsplit(terms.root).scheme}:")
    query = select(t.Tombstone).where(_tombstone_guarded(guarded), at_hand, t.Tombstone.size.is_not(None))
    return [tombstone for tombstone in db.scalars(query) if _has_left(tombstone.uri)]


def _last_revisions() -> Select[t.Artifact, t.Revision]:
    later = aliased(t.Revision)
    superseded = select(later).where(later.artifact_id == t.Revision.artifact_id, later.seen_at > t.Revision.seen_at)
    return select(t.Artifact, t.Revision).join(t.Revision).where(~superseded.exists())


def _left_unread(db: Session, uris: Iterable[str]) -> dict[str, list[t.Artifact]]:
    never_read = ~select(t.Revision).where(t.Revision.artifact_id == t.Artifact.id).exists()
    never_read &= t.Artifact.availability != t.Availability.MISSING  # or it would hold its name for ever
    namesakes = defaultdict(list)
    for artifact in db.scalars(select(t.Artifact).where(among(t.Artifact.name, set(map(name_of, uris))), never_read)):
        if artifact.has_original and _has_left(artifact.uri):
            namesakes[artifact.name].append(artifact)
    return namesakes


def _has_left(uri: str) -> bool:
    try:
        store_for(uri).stat(uri)
    except Unreadable as error:
        return isinstance(error, Missing)
    return False
