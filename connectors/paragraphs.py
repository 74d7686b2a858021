"""Passages from a document that has paragraphs and tables, but no lines to count."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from connectors import sections
from connectors.base import About, Item
from connectors.cleaning import clean


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A heading has a `level`. A table's row is a paragraph too."""

    text: str
    level: int | None = None


def read(paragraphs: Iterable[Paragraph], *, title: str | None = None, saved: datetime | None = None) -> Iterator[Item]:
    """Only paragraphs that show something are counted."""
    shown = [each for each in paragraphs if each.text.strip()]
    texts = _cleaned([each.text for each in shown])
    headings = [
        sections.heading(index, index + 1, each.level, text)
        for index, (each, text) in enumerate(zip(shown, texts, strict=True))
        if each.level is not None and len(text) <= sections.MAX_HEADING_CHARS
    ]
    yield from sections.passages(texts, headings, unit="paragraphs")
    opening = headings[0].text if headings and headings[0].start == 0 else None
    yield About(title or opening, sections.stated_date(texts) or saved)


def _cleaned(texts: Sequence[str]) -> list[str]:
    """Cleaned as one text, because a private key takes up many paragraphs."""
    lines = iter(clean("\n".join(texts)).split("\n"))
    return ["\n".join(islice(lines, text.count("\n") + 1)) for text in texts]
