"""Where the sources are, and the index of what they say. Only `chunks` holds text, and only on request."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    BigInteger,
    Computed,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    UniqueConstraint,
    false,
    text,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column, relationship

from brain.settings import ENGLISH
from brain.store.tables.base import Base, Id, InPart, InScope, Json, Now, follows_part
from connectors.base import Role

MANAGED = "brain://"
UPLOADED = "snapshot://"
REPLACES_OTHERS = "supersedes <> '{}' OR supersedes_in_part <> '{}'"


class Status(StrEnum):
    PENDING = "pending"
    INDEXED = "indexed"
    READY = "ready"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"


class Availability(StrEnum):
    AVAILABLE = "available"
    CHANGED = "changed"
    MOVED = "moved"
    MISSING = "missing"
    FORBIDDEN = "forbidden"
    INVALID = "invalid"
    UNREACHABLE = "unreachable"


class DateSource(StrEnum):
    """Where a document's date came from. With only the time at which its file was `modified`, it is undated."""

    CONTENT = "content"
    TITLE = "title"
    NAME = "name"
    PROPERTIES = "properties"
    GIT = "git"
    SERVICE = "service"
    MODIFIED = "modified"


class RecordStatus(StrEnum):
    """Whether a document holds. No document says of itself that it is an `older_version`."""

    ACCEPTED = "accepted"
    PROPOSED = "proposed"
    DRAFT = "draft"
    REJECTED = "rejected"
    PARTLY_SUPERSEDED = "partly_superseded"
    SUPERSEDED = "superseded"
    OLDER_VERSION = "older_version"


class Registration:
    """How something was registered. `bound` means through a source root, which must stay bound for it to be read."""

    root: Mapped[str]
    path: Mapped[str]
    uri: Mapped[str] = mapped_column(Computed("root || path", persisted=True), unique=True)
    bound: Mapped[bool]
    read_as: Mapped[str | None]
    include_hidden: Mapped[bool]
    encoding: Mapped[str | None]
    registered_by: Mapped[str]


class Folder(Registration, InScope, Base):
    """`identity` tells the folder from a bare mount point in its place. `trouble` is why its last sync failed.

    `private` means that only its owner could read it when it was registered, and at every sync since.
    """

    __tablename__ = "folders"

    id: Mapped[Id]
    exclude: Mapped[list[str]]
    snapshot: Mapped[bool] = mapped_column(server_default=false())
    watched: Mapped[bool] = mapped_column(server_default=false())
    private: Mapped[bool] = mapped_column(server_default=true())
    identity: Mapped[str | None]
    trouble: Mapped[str | None]


class Artifact(Registration, Base):
    """`signature` is the source's inode, size and times when it was last read. `revision` is its digest then.

    `snapshot` names the copy that is read in the file's place, and `copied_at` is the signature that the file had.
    `bookmark` is where indexing stopped in a log. `appended_from` is the first passage of what was last appended.
    `reader` names the connector, and its version, that last read it.
    `exclude` holds the ignore patterns of an archive's folder that reach the files inside it.
    `named` means that it is here because it was registered by its own name, so no folder's rules withdraw it.
    `record_status`, and the three lists of other records, are what it says itself, and `family` is shared by its
    versions. `brain.evidence.standings` tells from them whether it holds.

    An item of a connected service has the `item_id`, `address`, `stamp`, `link` and `anchors` that it was last given,
    and its title, author and dates as they were `listed`. Its `signature` is the stamp that it had when it was read.
    `edit_seen_at` is when it was last found to have changed.
    """

    __tablename__ = "artifacts"
    __mapper_args__ = {"eager_defaults": True}
    __table_args__ = (Index("artifacts_replacing_index", "uri", postgresql_where=text(REPLACES_OTHERS)),)

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(index=True)
    title: Mapped[str]
    kind: Mapped[str]
    status: Mapped[Status] = mapped_column(default=Status.PENDING, index=True)
    availability: Mapped[Availability] = mapped_column(default=Availability.AVAILABLE)
    reason: Mapped[str | None]
    notes: Mapped[list[str]] = mapped_column(default=list)
    signature: Mapped[str | None]
    revision: Mapped[bytes | None]
    time: Mapped[datetime | None]
    snapshot: Mapped[bytes | None]
    copied_at: Mapped[str | None]
    bookmark: Mapped[Json | None]
    appended_from: Mapped[int | None]
    reader: Mapped[str] = mapped_column(server_default="")
    named: Mapped[bool] = mapped_column(server_default=false())
    inode: Mapped[str | None]
    exclude: Mapped[list[str]] = mapped_column(server_default="{}")
    dated_by: Mapped[DateSource | None]
    author: Mapped[str | None]
    record_status: Mapped[RecordStatus | None]
    supersedes: Mapped[list[str]] = mapped_column(server_default="{}")
    supersedes_in_part: Mapped[list[str]] = mapped_column(server_default="{}")
    superseded_by: Mapped[list[str]] = mapped_column(server_default="{}")
    family: Mapped[int | None] = mapped_column(BigInteger, index=True)
    connection_id: Mapped[UUID | None] = mapped_column(ForeignKey("connections.id"), index=True)
    item_id: Mapped[str | None]
    address: Mapped[str | None]
    stamp: Mapped[str | None]
    edit_seen_at: Mapped[datetime | None]
    link: Mapped[str | None]
    anchors: Mapped[list[str]] = mapped_column(server_default="{}")
    listed: Mapped[Json | None]

    parts: Mapped[list["Part"]] = relationship(back_populates="artifact", order_by="Part.name", passive_deletes="all")

    @property
    def part_ids(self) -> list[int]:
        return [part.id for part in self.parts]

    @property
    def scope_ids(self) -> frozenset[int]:
        return frozenset(part.scope_id for part in self.parts)

    @property
    def written_at(self) -> datetime | None:
        """Its `time`, unless that is only when its file was modified."""
        return None if self.dated_by == DateSource.MODIFIED else self.time

    @property
    def is_managed(self) -> bool:
        return self.root == MANAGED

    @property
    def has_original(self) -> bool:
        """Whether its address names a file that the server can look at."""
        return not (self.is_remote or self.root.startswith((MANAGED, UPLOADED)))

    @property
    def is_remote(self) -> bool:
        return self.connection_id is not None


class Revision(Base):
    __tablename__ = "revisions"

    artifact_id: Mapped[UUID] = mapped_column(ForeignKey("artifacts.id", ondelete="CASCADE"), primary_key=True)
    digest: Mapped[bytes] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger, index=True)
    seen_at: Mapped[Now]


class Snapshot(Base):
    """The digests of the chunks that make up an artifact's copy, in order."""

    __tablename__ = "snapshots"

    artifact_id: Mapped[UUID] = mapped_column(ForeignKey("artifacts.id", ondelete="CASCADE"), primary_key=True)
    chunks: Mapped[list[bytes]] = mapped_column(ARRAY(LargeBinary))
    size: Mapped[int] = mapped_column(BigInteger)
    modified: Mapped[datetime]


class Chunk(Base):
    """No two artifacts share one, so an upload learns nothing of other people's files, and forgetting is complete."""

    __tablename__ = "chunks"

    artifact_id: Mapped[UUID] = mapped_column(ForeignKey("artifacts.id", ondelete="CASCADE"), primary_key=True)
    digest: Mapped[bytes] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Tombstone(Base):
    """A file that was removed from the brain, and what recognises it under another name.

    One that its folder left out has the `scope_ids` of its parts, and may come back. One that was forgotten has none.
    `wordings` are the hashes of some of its passages, and `seen_at` is when it was last read.
    """

    __tablename__ = "tombstones"

    uri: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[bytes | None]
    size: Mapped[int | None] = mapped_column(BigInteger)
    inode: Mapped[str | None]
    seen_at: Mapped[datetime | None]
    wordings: Mapped[list[int]] = mapped_column(ARRAY(BigInteger), server_default="{}")
    scope_ids: Mapped[list[int]] = mapped_column(ARRAY(Integer), server_default="{}")

    @property
    def is_forgotten(self) -> bool:
        return not self.scope_ids


class Part(InScope, Base):
    """The part named "" is the artifact itself; any other is a sheet. `size` counts passages, and `length` terms.

    `languages` estimates how many of its bytes are in each language, and `language` is what it counts as.
    `awaits_vectors` means that its embedder could not be had when it was read.
    `edition` is drawn anew whenever its postings or sketches change.
    """

    __tablename__ = "parts"
    __table_args__ = (UniqueConstraint("artifact_id", "name"), UniqueConstraint("id", "scope_id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    artifact_id: Mapped[UUID] = mapped_column(ForeignKey("artifacts.id", ondelete="CASCADE"))
    name: Mapped[str]
    size: Mapped[int] = mapped_column(default=0)
    length: Mapped[int] = mapped_column(BigInteger, default=0)
    notes: Mapped[list[str]] = mapped_column(default=list)
    has_tables: Mapped[bool] = mapped_column(default=False, server_default=false())
    language: Mapped[str] = mapped_column(server_default=ENGLISH)
    languages: Mapped[Json] = mapped_column(server_default="{}")
    awaits_vectors: Mapped[bool] = mapped_column(server_default=false())
    edition: Mapped[int] = mapped_column(BigInteger, server_default=text("(random() * 2 ^ 52)::bigint"))

    artifact: Mapped[Artifact] = relationship(back_populates="parts")


class Passage(InPart, Base):
    """`first` and `last` are the units of its locator. `answers` is the ordinal of the question that it replies to.

    `digest` covers what a citation shows. `wording` covers the text alone, which a renamed sheet keeps.
    """

    __tablename__ = "passages"
    __table_args__ = (follows_part(), Index(None, "part_id", "ordinal"))

    id: Mapped[Id]
    ordinal: Mapped[int]
    locator: Mapped[Json]
    first: Mapped[int]
    last: Mapped[int]
    offset: Mapped[int | None] = mapped_column(BigInteger)
    digest: Mapped[bytes]
    wording: Mapped[int] = mapped_column(BigInteger)
    length: Mapped[int]
    role: Mapped[Role | None]
    speaker: Mapped[str | None]
    time: Mapped[datetime | None]
    answers: Mapped[int | None]

    part: Mapped[Part] = relationship(viewonly=True)


class Posting(InPart, Base):
    """Some terms of one block, and for each, the passages that hold it. `brain.index.postings` has the format."""

    __tablename__ = "postings"
    __table_args__ = (
        follows_part(),
        PrimaryKeyConstraint("part_id", "block", "page"),
        Index(
            "postings_terms_index",
            "terms",
            text("(ARRAY[scope_id])"),
            postgresql_using="gin",
            postgresql_with={"fastupdate": "off"},
        ),
    )

    block: Mapped[int]
    page: Mapped[int]
    terms: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    entries: Mapped[list[bytes]] = mapped_column(ARRAY(LargeBinary))


class Vector(InPart, Base):
    __tablename__ = "vectors"
    __table_args__ = (follows_part(), Index(None, "scope_id", "model"), Index(None, "part_id"))

    passage_id: Mapped[UUID] = mapped_column(ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    embedding: Mapped[list[float]] = mapped_column(HALFVEC())


class Sketch(InPart, Base):
    """The vectors of one block, in brief. `brain.retrieval.sketches` has the format."""

    __tablename__ = "sketches"
    __table_args__ = (follows_part(), PrimaryKeyConstraint("part_id", "block", "model"), Index(None, "scope_id"))

    model: Mapped[str]
    block: Mapped[int]
    centre: Mapped[bytes]
    entries: Mapped[bytes]
