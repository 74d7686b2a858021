"""When a document was written, and how that is known.

The first of these that gives a date wins: a field in the document, its file's name, its title, its folders, a line of
its opening that is only a date, its properties, and its last commit. What is left is undated, and has its modification
time. A name comes before a title because a document that is begun as a copy of the last one often keeps the old title.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from brain.store.tables import DateSource
from connectors.base import About, Passage
from connectors.documents.sections import stated_date
from connectors.text.dates import find_date_in_name, find_heading_date, parse_time

DATELINES = 6


class Dated(NamedTuple):
    time: datetime
    source: DateSource


def find_date(about: About, path: str, opening: Sequence[Passage]) -> Dated | None:
    """`path` is the file's, below the folder that was registered. `opening` is the prose that it begins with."""
    lines = [line for passage in opening[:2] for line in passage.text.splitlines() if line.strip()]
    first_heading = opening[0].path[0] if opening and opening[0].path else ""
    in_order = [
        (None if about.time_is_property else about.time, DateSource.CONTENT),
        (stated_date(lines), DateSource.CONTENT),
        (find_date_in_name(path.rpartition("/")[2], months=False), DateSource.NAME),
        (find_date_in_name(about.title or "", months=False), DateSource.TITLE),
        (find_date_in_name(path, months=False), DateSource.NAME),
        (find_date_in_name(first_heading, months=False), DateSource.TITLE),
        *((_parse_dateline(line), DateSource.CONTENT) for line in lines[:DATELINES]),
        (find_date_in_name(about.title or ""), DateSource.TITLE),
        (find_date_in_name(path), DateSource.NAME),
        (about.time, DateSource.PROPERTIES),
    ]
    return next((Dated(time, source) for time, source in in_order if time), None)


def _parse_dateline(line: str) -> datetime | None:
    words = line.strip("#*_ \t")
    return None if words.isdigit() else parse_time(words)


def find_section_date(passage: Passage) -> datetime | None:
    return find_heading_date(passage.path) if passage.turn is None else None


def is_running_log(dated: Dated | None, section_dates: Collection[datetime]) -> bool:
    """A document with a date of its own, such as a report, may also have dated sections. Those tell of other days."""
    has_own_date = dated is not None and dated.source != DateSource.PROPERTIES and dated.time not in section_dates
    return len(section_dates) > 1 and not has_own_date and not (dated and dated.source == DateSource.NAME)
