"""A place in a file, in the format's own terms.

A locator counts units (lines, pages, rows) from 1, inclusive. A sheet's `range` also bounds columns. `chars` narrows
a locator to the text from one offset in its first unit up to another in its last, counted from 0 as a slice is.
"""

import re
import sys
from dataclasses import dataclass
from typing import Any, Self

Locator = dict[str, Any]

_END = sys.maxsize
_LAST_UNIT = 2**31 - 1
_RANGE = re.compile(r"([A-Z]{1,3})([0-9]{1,7})(?::([A-Z]{1,3})([0-9]{1,7}))?")
_FORMS = 'use a form such as {"lines":[1,5]}, {"pages":[3,3]} or {"sheet":"Summary","range":"A1:F25"}'


class BadLocator(ValueError):
    """The value is not a locator."""


@dataclass(frozen=True, slots=True)
class Span:
    """A parsed locator. `start` and `end` are (unit, character) positions; a column is (length, letters)."""

    unit: str
    start: tuple[int, int]
    end: tuple[int, int]
    sheet: str | None = None
    columns: tuple[tuple[int, str], tuple[int, str]] | None = None

    @classmethod
    def parse(cls, locator: Locator) -> Self:
        rest = {key: value for key, value in locator.items() if key != "chars"}
        begin, stop = _pair(locator["chars"], least=0) if "chars" in locator else (0, _END)
        match rest:
            case {"sheet": str(sheet), "range": str(cells)} if found := _RANGE.fullmatch(cells.upper()):
                left, right = sorted((len(name), name) for name in (found[1], found[3] or found[1]))
                first, last = sorted((int(found[2]), int(found[4] or found[2])))
                return cls("range", (first, begin), (last, stop), sheet, (left, right))
            case _ if len(rest) == 1:
                [(unit, value)] = rest.items()
                first, last = _pair(value, least=1)
                if first <= last:
                    return cls(unit, (first, begin), (last, stop))
        raise BadLocator(_FORMS)

    @property
    def first(self) -> int:
        return self.start[0]

    @property
    def last(self) -> int:
        return self.end[0]

    @property
    def locator(self) -> Locator:
        locator: Locator = {self.unit: [self.first, self.last]}
        if self.columns:
            (_, left), (_, right) = self.columns
            locator = {"sheet": self.sheet, "range": f"{left}{self.first}:{right}{self.last}"}
        if (self.start[1], self.end[1]) != (0, _END):
            locator["chars"] = [self.start[1], min(self.end[1], _LAST_UNIT)]
        return locator

    def overlaps(self, other: Self) -> bool:
        if (self.unit, self.sheet) != (other.unit, other.sheet):
            return False
        if (
            self.columns
            and other.columns
            and (self.columns[1] < other.columns[0] or other.columns[1] < self.columns[0])
        ):
            return False
        return self.start < other.end and other.start < self.end

    def join(self, other: Self) -> Self:
        """The smallest span that covers both."""
        columns = None
        if self.columns and other.columns:
            columns = (min(self.columns[0], other.columns[0]), max(self.columns[1], other.columns[1]))
        return type(self)(self.unit, min(self.start, other.start), max(self.end, other.end), self.sheet, columns)


def describe(locator: Locator) -> str:
    """As a person would say it: `page 3`, `lines 4-9`, `Summary!A1:F25`."""
    span = Span.parse(locator)
    if span.columns:
        return f"{span.sheet}!{span.locator['range']}"
    if span.first == span.last:
        return f"{span.unit.removesuffix('s')} {span.first}"
    return f"{span.unit} {span.first}-{span.last}"


def _pair(value: object, *, least: int) -> tuple[int, int]:
    match value:
        case [int(first), int(last)] if least <= min(first, last) and max(first, last) <= _LAST_UNIT:
            return first, last
    raise BadLocator(_FORMS)
