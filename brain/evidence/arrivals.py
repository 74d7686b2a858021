"""Take in the files that have appeared in a folder, some of which are known files under a new address.

A known file has left if nothing is at its address. Only a newcomer of a known size is read, to compare digests.

1. A newcomer that is a forgotten file stays forgotten.
2. If one file has left and one newcomer has its digest, it has moved: it keeps its id and all that was derived.
3. If several match, or a file of the same name has just left without ever being read, the newcomer is new.

In the last two cases it takes the strictest of its folder's scope and those that it may have come from.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from brain.access.transactions import Command
from brain.evidence.addresses import name_of, store_for
from brain.evidence.narrowing import strictest, tighten
from brain.evidence.origins import digest_of, locked
from brain.evidence.parser import Origin
from brain.evidence.stores.base import Missing
from brain.evidence.terms import Registered, Terms, add_artifacts, kind_of
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
from policies.facts import Action


def admit(change: Command, uris: Sequence[str], terms: Terms) -> list[Registered]:
    """None of `uris` is registered yet."""
    db = change.db
    buried = set(db.scalars(select(t.Tombstone.uri).where(among(t.Tombstone.uri, uris))))
    sizes = _sizes(uri for uri in uris if uri not in buried)
    departed = _departed(db, set(sizes.values()))
    results = [Registered.forgotten(uri) for uri in buried]
    for digest, twins in _by_digest(uri for uri, size in sizes.items() if size in departed).items():
        if former := departed[sizes[twins[0]]].get(digest):
            results += _reunite(change, twins, former, terms)
    unread, settled = _left_unread(db, sizes), {each.uri for each in results}
    for uri in (uri for uri in sizes if uri not in settled and name_of(uri) in unread):
        results += _add_as_strictly(change, [uri], unread[name_of(uri)], terms)
    settled = {each.uri for each in results}
    return results + add_artifacts(change, [uri for uri in uris if uri not in settled], terms)


def readdress(change: Command, artifact: t.Artifact, uri: str, *, root: str, bound: bool) -> None:
    """Its path is among the words that find it, so under another path it is indexed again."""
    if uri.removeprefix(root) != artifact.path:
        artifact.revision = None
    if kind_of(name_of(uri), artifact.read_as) != kind_of(artifact.name, artifact.read_as):
        artifact.kind = kind_of(name_of(uri), artifact.read_as)
    artifact.root, artifact.path, artifact.name, artifact.bound = root, uri.removeprefix(root), name_of(uri), bound
    artifact.availability, artifact.reason = t.Availability.MOVED, None
    change.db.flush()


def _reunite(
    change: Command, twins: list[str], former: list[t.Artifact | t.Tombstone], terms: Terms
) -> list[Registered]:
    artifacts = [each for each in former if isinstance(each, t.Artifact)]
    if not artifacts:
        change.db.add_all(t.Tombstone(uri=uri, digest=former[0].digest, size=former[0].size) for uri in twins)  # type: ignore[union-attr]
        return [Registered.forgotten(uri) for uri in twins]
    if len(twins) > 1 or len(artifacts) > 1:
        return _add_as_strictly(change, twins, artifacts, terms)
    [uri], [artifact] = twins, artifacts
    locked(change.db, artifact.id)
    readdress(change, artifact, uri, root=terms.root, bound=terms.bound)
    artifact.registered_by = terms.registered_by
    tighten(change, artifact, terms.scope_id)
    change.record("relink", artifacts=[artifact.id])
    moved = Registered(id=artifact.id, uri=uri, status=artifact.status, outcome="moved")
    return _as_seen(change, [moved], artifact.parts[0].scope_id)


def _add_as_strictly(change: Command, uris: list[str], former: list[t.Artifact], terms: Terms) -> list[Registered]:
    scope = strictest(change, {part.scope_id for each in former for part in each.parts}, terms.scope_id)
    return _as_seen(change, add_artifacts(change, uris, replace(terms, scope_id=scope)), scope)


def _as_seen(change: Command, results: list[Registered], scope: int) -> list[Registered]:
    if scope in change.rights.permitted(change.caller, Action.WRITE):
        return [each.model_copy(update={"space": change.rights.scopes[scope].space}) for each in results]
    change.record("register", artifacts=[each.id for each in results if each.id])
    return [Registered.elsewhere(each.uri) for each in results]


def _sizes(uris: Iterable[str]) -> dict[str, int]:
    sizes = {}
    for uri in uris:
        with suppress(Unreadable):
            sizes[uri] = store_for(uri).stat(uri).size
    return sizes


def _by_digest(uris: Iterable[str]) -> dict[bytes, list[str]]:
    twins = defaultdict(list)
    for uri in uris:
        with suppress(Unreadable):
            twins[digest_of(Origin(uri))].append(uri)
    return twins


def _departed(db: Session, sizes: set[int]) -> dict[int, dict[bytes, list[t.Artifact | t.Tombstone]]]:
    """The known files of these sizes that have left, by size and digest."""
    later = aliased(t.Revision)
    superseded = select(later).where(later.artifact_id == t.Revision.artifact_id, later.seen_at > t.Revision.seen_at)
    latest = select(t.Artifact, t.Revision.size, t.Revision.digest).join(t.Revision).where(~superseded.exists())
    known = [row for row in db.execute(latest.where(among(t.Revision.size, sizes))) if row[0].has_original]
    buried = db.execute(select(t.Tombstone, t.Tombstone.size, t.Tombstone.digest).where(among(t.Tombstone.size, sizes)))
    departed: dict[int, dict[bytes, list[t.Artifact | t.Tombstone]]] = {}
    for file, size, digest in (*known, *buried):
        if _has_left(file.uri):
            departed.setdefault(size, {}).setdefault(digest, []).append(file)
    return departed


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
