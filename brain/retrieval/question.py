"""What a query asks for: its terms, other words for them, and the time that it names."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from itertools import islice, pairwise
from typing import Self

from brain.retrieval.terms import terms_of

RELATED_WEIGHT = 0.7
MOST_TERMS = 64

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS)
_DAY = r"(?:\d{1,2})(?=st|nd|rd|th|\b)"
_PERIODS = [
    re.compile(r"\b(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b"),
    re.compile(rf"\b(?P<day>{_DAY})\w* (?:of )?(?P<month>{_MONTH}),? (?P<year>\d{{4}})\b"),
    re.compile(rf"\b(?P<month>{_MONTH}),?(?: (?P<day>{_DAY})\w*)?,? ?(?:of )?(?P<year>\d{{4}})\b"),
    re.compile(r"\b(?P<year>(?:19|20)\d\d)\b"),
]


@dataclass(frozen=True, slots=True)
class Question:
    """`jargon` is the terms of what the thesaurus knows in it, and of what that stands for.

    `compounds` maps two adjacent words run together, as file names have them, to the terms of the two.
    """

    own: frozenset[int]
    jargon: frozenset[int]
    weights: dict[int, float]
    compounds: dict[int, frozenset[int]]
    period: tuple[datetime, datetime] | None

    @classmethod
    def of(cls, query: str) -> Self:
        own = dict.fromkeys(islice(terms_of(query), MOST_TERMS), 1.0)
        pairs = islice(pairwise(re.findall(r"[^\W\d_]+", query)), MOST_TERMS)
        compounds = {term: frozenset(terms_of(f"{a} {b}")) for a, b in pairs for term in terms_of(f"{a}{b}".lower())}
        jargon, synonyms = (terms_of(" ".join(related_phrases(query, name))) for name in ("thesaurus", "synonyms"))
        related = dict.fromkeys([*jargon, *synonyms], RELATED_WEIGHT)
        return cls(frozenset(own), frozenset(jargon), related | own, compounds, period_in(query))


def related_phrases(query: str, glossary: str = "thesaurus") -> list[str]:
    words = f" {_plain(query)} "
    return [
        each
        for phrase, related in _read(glossary).items()
        if f" {phrase} " in words or f" {phrase}s " in words
        for each in related
    ]


def period_in(query: str) -> tuple[datetime, datetime] | None:
    """The day, month or year that the query names. One with no year would make the answer depend on today's date."""
    for found in filter(None, (pattern.search(query.lower()) for pattern in _PERIODS)):
        year, month, day = (found.groupdict().get(name) for name in ("year", "month", "day"))
        with suppress(ValueError, OverflowError):
            number = (
                1 if not month else int(month) if month.isdigit() else [m[:3] for m in _MONTHS].index(month[:3]) + 1
            )
            start = datetime(int(year or 0), number, int(day or 1), tzinfo=UTC)
            days = (
                1 if day else calendar.monthrange(start.year, number)[1] if month else 365 + calendar.isleap(start.year)
            )
            return start, start + timedelta(days=days)
    return None


@cache
def _read(glossary: str) -> dict[str, list[str]]:
    related: dict[str, list[str]] = {}
    for line in files("brain.retrieval").joinpath(f"{glossary}.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            names, _, sources = line.partition(" > ")
            phrases = [_plain(phrase) for phrase in names.split(" = ")]
            looked_up = [each for source in sources.split(", ") for each in related.get(source, [source])]
            related |= dict.fromkeys(phrases, looked_up if sources else phrases)
    return related


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w&]+", text.lower()))
