"""The day and the time that open an entry of a chronology, as in "3 May, 14:05 CET - the alert fired"."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from connectors.text.quantities import Kind, find_quantities

LONGEST_STAMP = 60
ANY_LEAP_YEAR = 2000

# IST and CST each name several zones. These are the ones that they most often mean.
_HOURS_AHEAD = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "JST": 9}
_HOURS_AHEAD |= {"AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7}
_HOURS_AHEAD |= {"PDT": -7, "PST": -8}
_ZONE = re.compile(rf"\b(?P<name>{'|'.join(_HOURS_AHEAD)})(?:(?P<hours>[+-]\d\d?)(?::?(?P<minutes>\d\d))?)?\b")
_FILLER = re.compile(
    rf"(?::\d\d\b|[\s,.:;|~*()\[\]\u2013\u2014-]|\b(?i:on|at|to|around|about) (?=\d)|{_ZONE.pattern})*"
)
_ISO_JOINT = re.compile(r"(?<=\d)T(?=\d\d:)|(?<=:\d\d)Z\b")


@dataclass(frozen=True, slots=True)
class Stamp:
    """`rest` is the text after it."""

    day: date | None
    clock: timedelta | None
    zone: timedelta | None
    rest: str


def read_stamp(text: str, year: int | None) -> Stamp | None:
    """Of a range, such as "09:00 - 11:00", the start. `year` is for a day that is given without one."""
    opening = _ISO_JOINT.sub(" ", text[:LONGEST_STAMP])
    days, clocks, read = [], [], _skip_filler(opening, 0)
    for (start, end), value in find_quantities(opening).items():
        if end <= read:  # seconds, or a zone's offset
            continue
        if start > read or value.kind not in (Kind.DATE, Kind.WEEKDAY, Kind.CLOCK):
            break
        numbers = [int(part or 0) for part in value.parts]
        if value.kind is Kind.CLOCK:
            clocks.append(timedelta(minutes=numbers[0]))
        elif value.kind is Kind.DATE:
            with suppress(ValueError):  # a month alone, or no year to be had
                days.append(date(numbers[0] or year or 0, *numbers[1:]))
        read = _skip_filler(opening, end)
    if not (days or clocks):
        return None
    return Stamp(next(iter(days), None), next(iter(clocks), None), find_zone(opening[:read]), text[read:])


def has_stamp(text: str) -> bool:
    return read_stamp(text, ANY_LEAP_YEAR) is not None


def find_zone(text: str) -> timedelta | None:
    """How far ahead of UTC the first zone that the text names is."""
    if not (found := _ZONE.search(text)):
        return None
    hours = found["hours"] or "+0"
    return timedelta(hours=_HOURS_AHEAD[found["name"]] + int(hours), minutes=int(hours[0] + (found["minutes"] or "0")))


def _skip_filler(text: str, start: int) -> int:
    found = _FILLER.match(text, start)
    return found.end() if found else start
