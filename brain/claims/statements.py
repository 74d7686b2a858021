"""What is held against a claim: statements, the premises that they are joined into, and the side that those take."""

import re
from dataclasses import dataclass
from enum import StrEnum

_ABSENT = re.compile(
    r"\b(?:Regrets|Apologies(?: for absence)?|Excused)(?=:)"
)  # the model does not know this of minutes


class Stance(StrEnum):
    SUPPORTS = "supports"
    CONTRADICTS = "contradicts"


class Role(StrEnum):
    """The part that a statement's section plays in its document."""

    CONTEXT = "context"
    DECISION = "decision"
    PLAN = "plan"


@dataclass(frozen=True, slots=True)
class Cell:
    """`words` and `figures` are the other short cells of its row, each after its header."""

    label: str
    header: str
    value: str
    words: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence or a cell. `document` is its source's title, date and status, and `heading` its section or speaker.

    `source` and `passage` only tell which statements belong together.
    """

    text: str
    document: str = ""
    heading: str = ""
    cell: Cell | None = None
    source: object = None
    passage: object = None
    role: Role | None = None

    @property
    def as_written(self) -> str:
        """A cell is made a sentence only for the models."""
        return f"{self.cell.label} | {self.cell.header}: {self.cell.value}" if self.cell else self.text

    @property
    def under_heading(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def in_context(self) -> str:
        return f"{self.document}. {self.under_heading}" if self.document else self.under_heading


@dataclass(frozen=True, slots=True)
class Premise:
    """Statements of one source that are read together.

    `focus` is the one that is closest to the claim. `additions` are the rest of its row, or sentences that give more of
    the claim's words. The rest of `statements` are the focus's neighbours. It `is_overtaken` if it tells how
    things stood before a decision on the same matter.
    """

    focus: Statement
    statements: tuple[Statement, ...]
    additions: tuple[Statement, ...] = ()
    is_overtaken: bool = False

    @property
    def citable(self) -> list[Statement]:
        """The rest of a row is made into statements only for the models. The cell's own citation shows it."""
        return [self.focus] if self.focus.cell else [self.focus, *self.additions]

    @property
    def text(self) -> str:
        pieces, heading = [self.focus.document], ""
        for statement in self.statements:
            pieces.append(statement.text if statement.heading == heading else statement.under_heading)
            heading = statement.heading
        text = " ".join(piece if piece.endswith(tuple(".:;!")) else f"{piece}." for piece in pieces if piece)
        return _ABSENT.sub("Absent", text)
