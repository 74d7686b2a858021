"""What a PDF says about itself: its outline, the labels of its pages, its title and date, and how it is locked."""

import logging
import re
from codecs import BOM_UTF16_BE
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from pypdf import DocumentInformation, PdfReader

from connectors.base import About, Source
from connectors.cleaning import one_line
from connectors.text.dates import parse_time

MAX_OUTLINE_DEPTH = 6

# pypdf's complaints quote the file's bytes, which must not reach a log.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_NO_TITLE = re.compile(
    r"""\W*(?:untitled|unknown|none|no\ title|title|anonymous|(?:new\ |word\ |pdf\ )?document|presentation|slide
        |book|sheet|layout|print\w*|scan\w*|powerpoint\ presentation|untitled\ \w+)[\W\d]*
    |microsoft\ (?:office\ )?\w+\ -\ .*
    |.*\.(?:docx?|xlsx?|pptx?|pdf|indd|qx[dp]|rtf|txt|tex|dvi|e?ps|html?|od[tps]|ai|psd|png|jpe?g|tiff?|md)
    |\S*[\d_/\\]\S*
    |(?=.*\d)(?-i:[^a-z]{1,24})
    |.*\d{4}(?:-\d\d){4}""",
    re.IGNORECASE | re.VERBOSE,
)


class Bookmark(NamedTuple):
    """An entry of the outline, after those that it stands under."""

    page: int
    titles: tuple[str, ...]


class Properties:
    """All of these are niceties: a file whose pages can be read is not refused for any of them."""

    def __init__(self, source: Source) -> None:
        self.outline: list[Bookmark] = []
        self._labels: list[str] = []
        with suppress(Exception):
            self._reader = PdfReader(source.stream)
            if "/PageLabels" in self._reader.root_object:
                self._labels = self._reader.page_labels
        with suppress(Exception):
            self.outline = sorted(self._bookmarks(self._reader.outline, ()), key=lambda bookmark: bookmark.page)

    def about(self) -> About:
        with suppress(Exception):
            if properties := self._reader.metadata:
                author = properties.author if isinstance(properties.author, str) else ""
                return About(
                    _title(properties), _time(properties), author=one_line(author) or None, time_is_property=True
                )
        return About()

    def label(self, number: int) -> str | None:
        """The page's number as printed, if that differs."""
        label = one_line(self._labels[number - 1], limit=40) if number <= len(self._labels) else ""
        return label if label not in ("", str(number)) else None

    def _bookmarks(self, entries: list[Any], above: tuple[str, ...]) -> Iterator[Bookmark]:
        """pypdf gives an entry's children as a list that follows it."""
        titles = above
        for entry in entries:
            if not isinstance(entry, list):
                titles = (*above, _text(entry.title))
                # wkhtmltopdf writes the page's index where a reference to it belongs.
                index = entry.page if isinstance(entry.page, int) else self._reader.get_destination_page_number(entry)
                if index is not None:
                    yield Bookmark(index + 1, titles)
            elif len(titles) < MAX_OUTLINE_DEPTH:
                yield from self._bookmarks(entry, titles)


def why_unopened(source: Source, *, wants_password: bool) -> str:
    source.stream.seek(0)
    if b"%PDF-" not in source.stream.read(1024):
        return "it is not a PDF, despite its name"
    if wants_password:
        return "the PDF needs a password; save a copy without one"
    try:
        is_locked = PdfReader(source.stream).is_encrypted
    except Exception as error:
        is_locked = isinstance(error, NotImplementedError)
    return (
        "the PDF is locked with a certificate or rights management" if is_locked else "the PDF is damaged or incomplete"
    )


def _text(title: Any) -> str:
    """pypdf ends a title at a lone surrogate, which would cost the rest of it."""
    written = getattr(title, "original_bytes", b"")
    return written.decode("utf-16", errors="ignore") if written.startswith(BOM_UTF16_BE) else str(title or "")


def _title(properties: DocumentInformation) -> str | None:
    title = one_line(str(properties.title)) if isinstance(properties.title, str) else ""
    return title if any(map(str.isalpha, title)) and not _NO_TITLE.fullmatch(title) else None


def _time(properties: DocumentInformation) -> datetime | None:
    with suppress(ValueError, TypeError):
        if stated := properties.creation_date or properties.modification_date:
            return parse_time(stated.isoformat())
    return None
