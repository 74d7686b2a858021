"""An episode as it comes out of a conversation, before it is stored."""

from dataclasses import dataclass
from enum import StrEnum

WITHDRAWN = "The request was withdrawn."


class Boundary(StrEnum):
    """Why an episode began."""

    START = "start"
    TIME_GAP = "time_gap"
    NEW_PROJECT = "new_project"
    NEW_GOAL = "new_goal"
    HANDOFF = "handoff"
    NEW_REQUEST = "new_request"


class Status(StrEnum):
    COMPLETED = "completed"
    PARTIAL = "partial"
    BLOCKED = "blocked"
    ABANDONED = "abandoned"
    ACTIVE = "active"


class Phase(StrEnum):
    UNDERSTAND = "understand"
    PLAN = "plan"
    IMPLEMENT = "implement"
    TEST = "test"
    REVISE = "revise"
    CONCLUDE = "conclude"


@dataclass(frozen=True, slots=True)
class EpisodeDraft:
    """`first` and `last` are inclusive positions among the passages. `outcome` is empty if none is known."""

    first: int
    last: int
    boundary: Boundary
    title: str
    goal: str
    outcome: str
    status: Status
    phases: tuple[Phase, ...] = ()
    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    tickets: tuple[str, ...] = ()
