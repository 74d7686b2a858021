"""Every table. Import this as `t`, so that a row such as `t.Passage` is not mistaken for the thing that it records."""

from brain.store.tables.access import Group, Identity, Membership, PolicyVersion, Root, Rule, Scope, Space, Token, User
from brain.store.tables.base import Base, Scoped
from brain.store.tables.connections import Account, Audience, Connection, SyncKind, SyncState
from brain.store.tables.episodes import Episode, Session
from brain.store.tables.evidence import (
    MANAGED,
    UPLOADED,
    Artifact,
    Availability,
    Chunk,
    DateSource,
    Folder,
    Part,
    Passage,
    Posting,
    RecordStatus,
    Revision,
    Sketch,
    Snapshot,
    Status,
    Tombstone,
    Vector,
)
from brain.store.tables.glossary import Abbreviation, GlossaryEntry
from brain.store.tables.graph import Link
from brain.store.tables.index_state import Indexing, Masking
from brain.store.tables.memory import (
    LIVE,
    SUPERSEDING,
    Assertion,
    Authority,
    EventKind,
    Lifecycle,
    Memory,
    MemoryEvent,
    Pin,
    Profile,
    Receipt,
    SpaceLabel,
    Tie,
    TieKind,
    words_of,
)
from brain.store.tables.operations import Job, JobState, LedgerEntry, Pack, Stage
from brain.store.tables.scim import Provisioned
