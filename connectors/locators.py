"""A place in a file, in the format's own terms.

A locator counts units (lines, pages, rows) from 1, inclusive. A sheet's `range` also bounds columns. `chars` narrows
a locator to the text from one offset in its first unit up to another in its last, counted from 0 as a slice is.
A `region` is a box, [left, top, right, bottom], in a picture or on one page.
A `file` names the member of an archive, or the attachment of a message, in which the rest is counted.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

Locator = dict[str, Any]
Region = tuple[int, int, int, int]

_NUMBERS_NAMED = 10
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
    region: Region | None = None
    file: str | None = None

    @classmethod
    def parse(cls, locator: Locator) -> Self:
        if isinstance(file := locator.get("file"), str):
            return replace(cls.parse({key: value for key, value in locator.items() if key != "file"}), file=file)
        if "region" in locator:
            return cls._parse_region(locator)
        rest = dict(locator)
        begin, stop = _pair(rest.pop("chars"), least=0) if "chars" in rest else (0, _END)
        match rest:
            case {"sheet": str(sheet), "range": str(cells)} if found := _RANGE.fullmatch(cells.upper()):
                left, right = sorted([(len(name), name) for name in (found[1], found[3] or found[1])])
                first, last = sorted((int(found[2]), int(found[4] or found[2])))
                return cls("range", (first, begin), (last, stop), sheet, (left, right))
            case _ if len(rest) == 1:
                [(unit, value)] = rest.items()
                first, last = _pair(value, least=1)
                if first <= last:
                    return cls(unit, (first, begin), (last, stop))
        raise BadLocator(_FORMS)

    @classmethod
    def _parse_region(cls, locator: Locator) -> Self:
        rest = {key: value for key, value in locator.items() if key != "region"}
        span = cls.parse(rest) if rest else cls("region", (1, 0), (1, _END))
        match locator["region"]:
            case [int(left), int(top), int(right), int(bottom)] if 0 <= left < right and 0 <= top < bottom:
                if rest.keys() <= {"pages"} and span.first == span.last:
                    return replace(span, region=(left, top, right, bottom))
        raise BadLocator('a region is {"region":[left,top,right,bottom]} in whole numbers, with at most one page')

    @property
    def first(self) -> int:
        return self.start[0]

    @property
    def last(self) -> int:
        return self.end[0]

    @property
    def part(self) -> str:
        """The part that it lies in. What is inside another file is permitted with that file."""
        return "" if self.file or self.sheet is None else self.sheet

    @property
    def locator(self) -> Locator:
        locator: Locator = {self.unit: [self.first, self.last]}
        if self.region:
            locator["region"] = list(self.region)  # in a picture, which has no other unit, this is all
        if self.columns:
            (_, left), (_, right) = self.columns
            locator = {"sheet": self.sheet, "range": f"{left}{self.first}:{right}{self.last}"}
        if (self.start[1], self.end[1]) != (0, _END):
            locator["chars"] = [self.start[1], min(self.end[1], _LAST_UNIT)]
        return {"file": self.file, **locator} if self.file else locator

    def overlaps(self, other: Self) -> bool:
        if (self.unit, self.sheet, self.file) != (other.unit, other.sheet, other.file):
            return False
        if (
            self.columns
            and other.columns
            and (self.columns[1] < other.columns[0] or other.columns[1] < self.columns[0])
        ):
            return False
        if self.region and other.region and not _intersect(self.region, other.region):
            return False
        return self.start < other.end and other.start < self.end

    def join(self, other: Self) -> Self:
        """The smallest span that covers both."""
        columns = None
        if self.columns and other.columns:
            columns = (min(self.columns[0], other.columns[0]), max(self.columns[1], other.columns[1]))
        region = enclosing([self.region, other.region]) if self.region and other.region else None
        start, end = min(self.start, other.start), max(self.end, other.end)
        return replace(self, start=start, end=end, columns=columns, region=region if start[0] == end[0] else None)


def covering(locators: Sequence[Locator]) -> Locator:
    """The smallest locator that covers them all."""
    return locators[0] if len(locators) == 1 else reduce(Span.join, map(Span.parse, locators)).locator


def enclosing(regions: Iterable[Region]) -> Region:
    lefts, tops, rights, bottoms = zip(*regions, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def describe(locator: Locator) -> str:
    """As a person would say it: `page 3`, `lines 4-9`, `Summary!A1:F25`."""
    span = Span.parse(locator)
    if span.file:
        return f"{span.file}, {describe(replace(span, file=None).locator)}"
    if span.columns:
        return f"{span.sheet}!{span.locator['range']}"
    if span.region:
        page = f"page {span.first}, " if span.unit == "pages" else ""
        return f"{page}region {','.join(map(str, span.region))}"
    if span.first == span.last:
        return f"{span.unit.removesuffix('s')} {span.first}"
    return f"{span.unit} {span.first}-{span.last}"


def listed(noun: str, numbers: Sequence[int]) -> str:
    """`page 3`, `slides 2, 5`."""
    more = f" and {len(numbers) - _NUMBERS_NAMED} more" if len(numbers) > _NUMBERS_NAMED else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_NUMBERS_NAMED]))}{more}"


def _intersect(a: Region, b: Region) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _pair(value: object, *, least: int) -> tuple[int, int]:
    match value:
        case [int(first), int(last)] if least <= first <= _LAST_UNIT and least <= last <= _LAST_UNIT:
            return first, last
    raise BadLocator(_FORMS)
