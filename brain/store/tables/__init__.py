"""Every table. Import this as `t`, so that a row such as `t.Passage` is not mistaken for the thing that it records."""

from brain.store.tables.access import Group, Identity, Membership, PolicyVersion, Root, Rule, Scope, Space, Token, User
from brain.store.tables.base import Base, Scoped
from brain.store.tables.episodes import Episode, Session
from brain.store.tables.evidence import Artifact, Availability, Folder, Part, Passage, Posting, Revision, Status, Vector
from brain.store.tables.graph import Link
from brain.store.tables.memory import Assertion, Authority, Lifecycle, Memory
from brain.store.tables.operations import Job, JobState, LedgerEntry, Pack, Stage

__all__ = [
    "Artifact",
    "Assertion",
    "Authority",
    "Availability",
    "Base",
    "Episode",
    "Folder",
    "Group",
    "Identity",
    "Job",
    "JobState",
    "LedgerEntry",
    "Lifecycle",
    "Link",
    "Membership",
    "Memory",
    "Pack",
    "Part",
    "Passage",
    "PolicyVersion",
    "Posting",
    "Revision",
    "Root",
    "Rule",
    "Scope",
    "Scoped",
    "Session",
    "Space",
    "Stage",
    "Status",
    "Token",
    "User",
    "Vector",
]
