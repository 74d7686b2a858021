"""Whether a document still holds, as far as one view can tell.

In order of precedence, a document is:

1. *superseded*, if it says so, or if a record in its folder says that it supersedes it. A record that is only proposed,
   a draft or rejected supersedes nothing. Nor does one that was written after the view's `as_of`.
2. an *older version*, if a file with mostly the same words has the same address but for the mark of a later version.
3. whatever its own status says.

This is worked out at each read, from what the view may read, so a hidden record or version has no effect.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import Select, Text, any_, bindparam, func, select, text
from sqlalchemy.dialects.postgresql import ARRAY

from brain.access.transactions import View
from brain.addresses import folder_of
from brain.evidence.names import Version, is_referred_to
from brain.store import tables as t
from brain.store.postgres import among, among_given
from brain.store.statements import built_once
from brain.store.tables import RecordStatus
from brain.store.tables.evidence import REPLACES_OTHERS

NOT_ADOPTED = frozenset({RecordStatus.PROPOSED, RecordStatus.DRAFT, RecordStatus.REJECTED})
OUTDATED = frozenset({RecordStatus.SUPERSEDED, RecordStatus.OLDER_VERSION})
SAMPLED_TERMS = 128
# The share of the shorter text's terms that the longer has too. Files that are numbered as downloads, such as two
# invoices, are often not copies at all, so copies must be closer than versions.
VERSIONS_SHARE, COPIES_SHARE = 0.5, 0.9

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Standing:
    status: RecordStatus | None = None
    replaced_by: t.Artifact | None = None
    older_versions: int = 0

    @property
    def is_replaced(self) -> bool:
        return self.is_outdated and self.replaced_by is not None

    @property
    def is_outdated(self) -> bool:
        """It held once, and something has taken its place."""
        return self.status in OUTDATED

    @property
    def is_in_force(self) -> bool:
        return self.status not in OUTDATED | NOT_ADOPTED

    @property
    def note(self) -> str | None:
        """What to show beside a quote."""
        if self.status in (None, RecordStatus.ACCEPTED):
            return f"current version, {self.older_versions} older" if self.older_versions else None
        words = self.status.replace("_", " ")
        if self.replaced_by is None:
            return words
        return f"{words}{' of' if self.status == RecordStatus.OLDER_VERSION else ' by'} {self.replaced_by.name}"


def find_standings(view: View, artifacts: Iterable[t.Artifact]) -> dict[UUID, Standing]:
    """The standing of each artifact, by its id."""
    artifacts = set(artifacts)
    files = [artifact for artifact in artifacts if not artifact.is_managed and artifact.kind != "conversation"]
    standings = {artifact.id: Standing() for artifact in artifacts}
    if not files:
        return standings
    replacing, families = defaultdict[str, list[t.Artifact]](list), defaultdict[int, list[t.Artifact]](list)
    for other in _load_related(view, files):
        if other.family is not None:
            families[other.family].append(other)
        if other.record_status not in NOT_ADOPTED:
            replacing[folder_of(other.uri)].append(other)
    versions = _VersionComparer(view)
    pointing = {folder_of(file.uri) for file in files if file.superseded_by}
    records = {folder: _load_folder(view, folder) for folder in pointing}
    for file in files:
        own = _read_own_standing(view, file, records.get(folder_of(file.uri), []))
        standing = _apply_replacements(file, own, replacing[folder_of(file.uri)])
        if not standing.is_outdated and file.family is not None:
            standing = versions.place(file, families[file.family], standing)
        standings[file.id] = standing
    return standings


def _select_readable(view: View) -> Select[t.Artifact]:
    is_readable = t.Artifact.parts.any(view.permits(t.Part) & (t.Part.size > 0))
    return select(t.Artifact).where(is_readable, t.Artifact.status != t.Status.FAILED).order_by(t.Artifact.uri)


def _load_folder(view: View, folder: str) -> Sequence[t.Artifact]:
    rest = func.substr(t.Artifact.uri, len(folder) + 1)
    is_inside = func.starts_with(t.Artifact.uri, folder) & (func.strpos(rest, "/") == 0)
    return view.db.scalars(_select_readable(view).where(is_inside)).all()


def _load_related(view: View, files: Sequence[t.Artifact]) -> Sequence[t.Artifact]:
    """The other members of these files' families, and the records in or below their folders that supersede any."""
    sizes = Counter(file.family for file in files)
    parameters = {
        "families": sizes.keys() - {None},
        "alone": [file.id for file in files if sizes[file.family] == 1],
        "folders": {folder_of(file.uri) for file in files},
    }
    return view.db.scalars(_select_related(view), {name: list(values) for name, values in parameters.items()}).all()


@built_once
def _select_related(view: View) -> Select[t.Artifact]:
    is_relative = among_given(t.Artifact.family, "families") & ~among_given(t.Artifact.id, "alone")
    is_near = t.Artifact.uri.bool_op("^@")(any_(bindparam("folders", type_=ARRAY(Text))))
    is_replacing = is_near & text(f"({REPLACES_OTHERS})")
    return _select_readable(view).where(is_relative | is_replacing, view.had_happened(t.Artifact.time))


def _apply_replacements(file: t.Artifact, own: Standing, replacing: Sequence[t.Artifact]) -> Standing:
    others = [record for record in replacing if record.id != file.id]
    if own.status == RecordStatus.PARTLY_SUPERSEDED and own.replaced_by:
        others = [record for record in others if record.id != own.replaced_by.id]
    for record in reversed(others):
        if _refers_to(record.supersedes, file):
            return Standing(RecordStatus.SUPERSEDED, record)
    for record in reversed(others):
        if own.is_in_force and _refers_to(record.supersedes_in_part, file):
            return Standing(RecordStatus.PARTLY_SUPERSEDED, record)
    return own


def _read_own_standing(view: View, file: t.Artifact, beside: Sequence[t.Artifact]) -> Standing:
    named = (record for record in beside if record.id != file.id and _refers_to(file.superseded_by, record))
    successor = next(named, None)
    if successor and successor.written_at and view.as_of and successor.written_at > view.as_of:
        return Standing()
    return Standing(file.record_status, successor)


def _refers_to(references: Sequence[str], artifact: t.Artifact) -> bool:
    return any(is_referred_to(reference, artifact.name, artifact.title) for reference in references)


class _VersionComparer:
    def __init__(self, view: View) -> None:
        self._view = view
        self._samples: dict[UUID, frozenset[int]] = {}

    def place(self, file: t.Artifact, family: Sequence[t.Artifact], standing: Standing) -> Standing:
        """`standing`, with what the file's other versions add to it."""
        others = [other for other in family if other.id != file.id and self._are_versions(file, other)]
        if not others:
            return standing
        newest = max([file, *others], key=_recency)
        if newest is file:
            return Standing(standing.status, standing.replaced_by, len(others))
        return Standing(RecordStatus.OLDER_VERSION, newest) if standing.is_in_force else standing

    def _are_versions(self, first: t.Artifact, second: t.Artifact) -> bool:
        one, other = Version.of(first.uri), Version.of(second.uri)
        if one == other and not one.is_copy:
            return False
        are_copies = one._replace(is_copy=True) == other._replace(is_copy=True)
        share = _share_in_common(self._sample(first), self._sample(second))
        return share >= (COPIES_SHARE if are_copies else VERSIONS_SHARE)

    def _sample(self, artifact: t.Artifact) -> frozenset[int]:
        """Terms are hashes, so the lowest are a fair sample, and the same sample of any text."""
        if artifact.id not in self._samples:
            in_body = among(t.Posting.part_id, artifact.part_ids) & (t.Posting.block >= 0)
            term = func.unnest(t.Posting.terms).label("term")
            terms = select(term).distinct().where(self._view.permits(t.Posting), in_body)
            lowest = self._view.db.scalars(terms.order_by(term).limit(SAMPLED_TERMS))
            self._samples[artifact.id] = frozenset(lowest)
        return self._samples[artifact.id]


def _share_in_common(first: frozenset[int], second: frozenset[int]) -> float:
    """A full sample says nothing of the terms above its highest."""
    highest = min((max(sample) for sample in (first, second) if len(sample) == SAMPLED_TERMS), default=2**31)
    shorter = min(sum(term <= highest for term in sample) for sample in (first, second))
    return len(first & second) / max(shorter, 1)


def _recency(artifact: t.Artifact) -> tuple[object, ...]:
    version = Version.of(artifact.uri)
    return (
        version.is_kept_current,
        version.is_finished and artifact.record_status not in NOT_ADOPTED,
        version.number,
        version.is_final,
        artifact.time or _LONG_AGO,
        not version.is_copy,
        artifact.uri,
    )
