"""Find the known files that a newcomer may be. A known file has departed if nothing is at its address.

An identical file has the digest of a departed one. Only newcomers of a known size are hashed. A likely one has a known
file's inode, has the name of a departed file that was never read, or is taken by `similarity` for an edit.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Select, or_, select
from sqlalchemy.orm import Session, aliased

from brain.access.transactions import Command
from brain.addresses import find_source, name_of, read_stamp
from brain.evidence.origins import digest_of
from brain.ingest.placement.registrations import SourceOptions
from brain.ingest.placement.strictness import find_stricter_scopes
from brain.ingest.sync.similarity import Newcomer, match_edited, matches_tombstone
from brain.parsers.tasks import Origin
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
from connectors.sources.base import Entry
from connectors.sources.errors import Missing

Predecessor = t.Artifact | t.Tombstone


def match_identical(db: Session, files: Sequence[Entry]) -> Iterator[tuple[list[str], list[Predecessor]]]:
    """The addresses of each group of newcomers with one digest, and the departed files that had it."""
    departed = _find_departed_by_size(db, {file.size for file in files})
    by_content = defaultdict(list)
    for file in files:
        if file.size in departed:
            with suppress(Unreadable):
                by_content[file.size, digest_of(Origin(file.address))].append(file.address)
    for (size, digest), uris in by_content.items():
        if predecessors := departed[size].get(digest):
            yield uris, predecessors


def match_likely(change: Command, files: Sequence[Entry], options: SourceOptions) -> dict[str, list[Predecessor]]:
    if not files:
        return {}
    db = change.db
    stricter_scopes = find_stricter_scopes(change, options.scope_id)
    scheme = f"{urlsplit(options.root).scheme}:"
    inodes = {file.address: find_source(file.address).read_inode(file.address) for file in files}
    by_inode = _find_by_inode(db, inodes.values(), stricter_scopes)
    unread = _find_departed_unread(db, inodes)
    stricter = _find_departed_stricter(db, stricter_scopes, scheme)
    tombstones = _find_departed_tombstones(db, stricter_scopes, scheme)
    matches = {}
    for file in files:
        uri = file.address
        origin = Origin(uri, options.read_as, options.include_hidden, encoding=options.encoding)
        newcomer = Newcomer(origin, file, inodes[uri])
        found = [*by_inode[newcomer.inode], *unread.get(name_of(uri), []), *match_edited(db, newcomer, stricter)]
        found += [tombstone for tombstone in tombstones if matches_tombstone(newcomer, tombstone)]
        if found:
            matches[uri] = found
    return matches


def _find_by_inode(db: Session, inodes: Iterable[str | None], scopes: set[int]) -> dict[str | None, list[Predecessor]]:
    """The stricter or forgotten files with these inodes. An inode with no generation proves nothing."""
    certain = {inode for inode in inodes if inode and not inode.endswith(":")}
    artifacts = select(t.Artifact).where(among(t.Artifact.inode, certain), _artifact_in(scopes))
    tombstones = select(t.Tombstone).where(among(t.Tombstone.inode, certain), _tombstone_in(scopes))
    owners = defaultdict(list)
    for file in (*db.scalars(artifacts), *db.scalars(tombstones)):
        owners[file.inode].append(file)
    return owners


def _artifact_in(scope_ids: set[int]) -> ColumnElement[bool]:
    return t.Artifact.parts.any(among(t.Part.scope_id, scope_ids))


def _tombstone_in(scope_ids: set[int]) -> ColumnElement[bool]:
    return or_(t.Tombstone.scope_ids == [], t.Tombstone.scope_ids.overlap(sorted(scope_ids)))


def _find_departed_by_size(db: Session, sizes: set[int]) -> dict[int, dict[bytes, list[Predecessor]]]:
    """The known files of these sizes that have left, by size and digest."""
    latest = _select_last_revisions().where(among(t.Revision.size, sizes))
    known = [(file, last.size, last.digest) for file, last in db.execute(latest) if file.has_original]
    tombstones = select(t.Tombstone, t.Tombstone.size, t.Tombstone.digest).where(among(t.Tombstone.size, sizes))
    departed: dict[int, dict[bytes, list[Predecessor]]] = {}
    for file, size, digest in (*known, *db.execute(tombstones)):
        if has_left(file.uri):
            departed.setdefault(size, {}).setdefault(digest, []).append(file)
    return departed


def _find_departed_stricter(db: Session, scopes: set[int], scheme: str) -> list[tuple[t.Artifact, t.Revision]]:
    """Other kinds of source are asked only about files known to be missing, so a slow bucket delays no local folder."""
    is_missing = t.Artifact.availability == t.Availability.MISSING
    query = _select_last_revisions().where(_artifact_in(scopes), t.Artifact.root.startswith(scheme) | is_missing)
    return [(file, last) for file, last in db.execute(query) if file.has_original and has_left(file.uri)]


def _find_departed_tombstones(db: Session, scopes: set[int], scheme: str) -> list[t.Tombstone]:
    is_alike = t.Tombstone.uri.startswith(scheme)
    query = select(t.Tombstone).where(_tombstone_in(scopes), is_alike, t.Tombstone.size.is_not(None))
    return [tombstone for tombstone in db.scalars(query) if has_left(tombstone.uri)]


def _select_last_revisions() -> Select[t.Artifact, t.Revision]:
    later = aliased(t.Revision)
    superseded = select(later).where(later.artifact_id == t.Revision.artifact_id, later.seen_at > t.Revision.seen_at)
    return select(t.Artifact, t.Revision).join(t.Revision).where(~superseded.exists())


def _find_departed_unread(db: Session, uris: Iterable[str]) -> dict[str, list[t.Artifact]]:
    never_read = ~select(t.Revision).where(t.Revision.artifact_id == t.Artifact.id).exists()
    never_read &= t.Artifact.availability != t.Availability.MISSING  # or it would hold its name for ever
    namesakes = defaultdict(list)
    for artifact in db.scalars(select(t.Artifact).where(among(t.Artifact.name, set(map(name_of, uris))), never_read)):
        if artifact.has_original and has_left(artifact.uri):
            namesakes[artifact.name].append(artifact)
    return namesakes


def has_left(uri: str) -> bool:
    try:
        read_stamp(uri)
    except Unreadable as error:
        return isinstance(error, Missing)
    return False
