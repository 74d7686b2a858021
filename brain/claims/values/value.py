"""One typed value."""

from dataclasses import dataclass
from enum import StrEnum
from math import isclose


class Kind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    DURATION = "duration"
    SIZE = "size"
    DATE = "date"
    WEEKDAY = "weekday"
    CLOCK = "clock"
    PERIOD = "period"
    VERSION = "version"
    LABEL = "label"


@dataclass(frozen=True, slots=True)
class Value:
    """`parts` is one amount in the kind's base unit, or a date's year, month and day with None for what is not said."""

    kind: Kind
    parts: tuple[float | None, ...]
    unit: str = ""

    def equals(self, other: "Value") -> bool:
        return self.fits(other) and [part is None for part in self.parts] == [part is None for part in other.parts]

    def fits(self, other: "Value") -> bool:
        """Whether both can be true of one thing, as "February" and "10 February" can."""
        if (self.kind, self.unit, len(self.parts)) != (other.kind, other.unit, len(other.parts)):
            return False
        return all(a is None or b is None or isclose(a, b) for a, b in zip(self.parts, other.parts, strict=True))
