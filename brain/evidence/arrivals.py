"""Take in the files that have appeared in a folder, some of which are known files under a new address.

A known file has left if nothing is at its address. Only a newcomer of a known size is hashed.

1. A newcomer that is a forgotten file stays forgotten.
2. If one file has left and one newcomer has its digest, it has moved: it keeps its id and all that was derived.
3. If several match, or a file of the same name has just left without ever being read, the newcomer is new.
4. So is one that may be an edit of a file that has left, which `likeness` judges where that file's scope is stricter.

In the last three cases it takes the strictest of its folder's scope and those that it may have come from.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, aliased

from brain.access.transactions import Command
from brain.evidence.addresses import name_of, store_for
from brain.evidence.likeness import forerunners
from brain.evidence.narrowing import guarded_from, strictest, tighten
from brain.evidence.origins import digest_of, locked
from brain.evidence.parser import Origin
from brain.evidence.stores.base import Missing, Stat
from brain.evidence.terms import Registered, Terms, add_artifacts, kind_of
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
from policies.facts import Action


def admit(change: Command, uris: Sequence[str], terms: Terms) -> list[Registered]:
    """None of `uris` is registered yet."""
    db = change.db
    buried = set(db.scalars(select(t.Tombstone.uri).where(among(t.Tombstone.uri, uris))))
    stats = _stats(uri for uri in uris if uri not in buried)
    exact = _unedited(db, stats)
    matched = {uri for twins, _ in exact for uri in twins}
    # Before any is reunited, since a backup that an editor left beside an edited file would be taken for it.
    likely = _likely_origins(change, {uri: stat for uri, stat in stats.items() if uri not in matched}, terms)
    results = [Registered.forgotten(uri) for uri in buried]
    for twins, former in exact:
        results += _reunite(change, twins, former, terms)
    for uri, origins in likely.items():
        results += _add_as_strictly(change, [uri], origins, terms)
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


def _stats(uris: Iterable[str]) -> dict[str, Stat]:
    stats = {}
    for uri in uris:
        with suppress(Unreadable):
            stats[uri] = store_for(uri).stat(uri)
    return stats


def _unedited(db: Session, stats: dict[str, Stat]) -> list[tuple[list[str], list[t.Artifact | t.Tombstone]]]:
    """Newcomers with one digest, and the files with it that have left."""
    departed = _departed(db, {stat.size for stat in stats.values()})
    alike = _by_digest(uri for uri, stat in stats.items() if stat.size in departed)
    return [
        (twins, former) for digest, twins in alike.items() if (former := departed[stats[twins[0]].size].get(digest))
    ]


def _likely_origins(change: Command, stats: dict[str, Stat], terms: Terms) -> dict[str, list[t.Artifact]]:
    if not stats:
        return {}
    unread, stricter = _left_unread(change.db, stats), _left_stricter(change, terms)

    def origins(uri: str) -> list[t.Artifact]:
        newcomer = Origin(uri, terms.read_as, terms.include_hidden)
        return [*unread.get(name_of(uri), []), *forerunners(change.db, newcomer, stats[uri], stricter)]

    return {uri: found for uri in stats if (found := origins(uri))}


def _by_digest(uris: Iterable[str]) -> dict[bytes, list[str]]:
    twins = defaultdict(list)
    for uri in uris:
        with suppress(Unreadable):
            twins[digest_of(Origin(uri))].append(uri)
    return twins


def _departed(db: Session, sizes: set[int]) -> dict[int, dict[bytes, list[t.Artifact | t.Tombstone]]]:
    """The known files of these sizes that have left, by size and digest."""
    latest = _last_revisions().where(among(t.Revision.size, sizes))
    known = [(file, last.size, last.digest) for file, last in db.execute(latest) if file.has_original]
    buried = db.execute(select(t.Tombstone, t.Tombstone.size, t.Tombstone.digest).where(among(t.Tombstone.size, sizes)))
    departed: dict[int, dict[bytes, list[t.Artifact | t.Tombstone]]] = {}
    for file, size, digest in (*known, *buried):
        if _has_left(file.uri):
            departed.setdefault(size, {}).setdefault(digest, []).append(file)
    return departed


def _left_stricter(change: Command, terms: Terms) -> list[tuple[t.Artifact, t.Revision]]:
    """In another kind of store, only those known to be missing, so that a slow bucket holds up no local folder."""
    guarded = t.Artifact.parts.any(among(t.Part.scope_id, guarded_from(change, terms.scope_id)))
    at_hand = t.Artifact.root.startswith(f"{urlsplit(terms.root).scheme}:")
    query = _last_revisions().where(guarded, at_hand | (t.Artifact.availability == t.Availability.MISSING))
    return [(file, last) for file, last in change.db.execute(query) if file.has_original and _has_left(file.uri)]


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
