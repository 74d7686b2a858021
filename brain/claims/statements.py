"""A statement that is held against a claim, and the side that it takes."""

from dataclasses import dataclass
from enum import StrEnum


class Stance(StrEnum):
    SUPPORTS = "supports"
    CONTRADICTS = "contradicts"


@dataclass(frozen=True, slots=True)
class Cell:
    label: str
    header: str
    value: str


@dataclass(frozen=True, slots=True)
class Statement:
    """`topic` is its title and headings, and `before` the sentence or row that it may lean on."""

    text: str
    topic: str = ""
    before: str = ""
    cell: Cell | None = None

    @property
    def as_written(self) -> str:
        """A cell is made a sentence only for the models."""
        return f"{self.cell.label} | {self.cell.header}: {self.cell.value}" if self.cell else self.text
