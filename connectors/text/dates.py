"""Read a time that a source states. What could be two days, such as 03/04/2024, is not read at all."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_EPOCH = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_DECORATION = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|[,.-]", re.IGNORECASE
)
_SPELLED = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def parse_time(value: object) -> datetime | None:
    """ISO 8601, Unix time, an email date or a spelled-out day, in UTC. A time without a zone is already that."""
    if not isinstance(value, str | int):
        return None
    text = str(value).strip()[:64]
    for parse in (_unix, _iso, _spelled, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            time = parse(text)
            # Years such as 1 and 9999 stand for "unknown", and overflow when they change zone.
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC) if 1900 < time.year < 3000 else None
    return None


def _unix(text: str) -> datetime:
    """Seconds have ten digits. Any further digits are fractions, whether or not a point comes first."""
    if not _EPOCH.fullmatch(text):
        raise ValueError(text)
    return datetime.fromtimestamp(float(f"{text[:10]}.{text[10:].replace('.', '')}0"), UTC)


def _iso(text: str) -> datetime:
    padded = _YEAR_FIRST.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text.upper())
    return datetime.fromisoformat(re.sub(r" ?(?:UTC|GMT)$", "Z", padded))


def _spelled(text: str) -> datetime:
    day = " ".join(_DECORATION.sub(" ", text).split())
    for form in _SPELLED:
        with suppress(ValueError):
            return datetime.strptime(day, form).replace(tzinfo=UTC)
    raise ValueError(text)
