"""A memory as it comes out of a source, before it is stored."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

STATEMENT_CHARS = 300
PLAIN_SCORE = 0.9
"""What is said in so many words scores at least this."""


class MemoryType(StrEnum):
    DECISION = "decision"
    CONSTRAINT = "constraint"
    PREFERENCE = "preference"
    FACT = "fact"
    TASK = "task"
    QUESTION = "question"
    OUTCOME = "outcome"
    PROCEDURE = "procedure"
    RISK = "risk"
    INCIDENT = "incident"
    GOAL = "goal"
    METRIC = "metric"
    HYPOTHESIS = "hypothesis"
    CORRECTION = "correction"


@dataclass(frozen=True, slots=True)
class MemoryDraft:
    type: MemoryType
    statement: str
    cites: tuple[int, ...]
    """Positions in the source's passages. The first gives the speaker and time: for "Yes, do that", who said yes."""
    score: float
    """From 0 to 1: how likely this is to be worth keeping."""
    domain: str
    closes: int | None = None
    """The position, among the same source's drafts, of the task that this outcome closes."""
    because: str | None = None
    """The reason, where the statement gives one."""
    time: datetime | None = None
    """The day of its own section or event, where a document gives one."""
