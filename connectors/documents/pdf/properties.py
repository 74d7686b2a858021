"""What a PDF says about itself: its outline, the labels of its pages, its title and date, and how it is locked."""

import re
from collections.abc import Iterator
from ctypes import addressof
from datetime import datetime
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from connectors.base import About, Source
from connectors.cleaning import one_line
from connectors.documents.pdf.calls import read_string
from connectors.text.dates import parse_time

MAX_OUTLINE_DEPTH = 6

_TIME = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?")
_CAUSES = {
    raw.FPDF_ERR_PASSWORD: "the PDF needs a password; save a copy without one",
    raw.FPDF_ERR_SECURITY: "the PDF is locked with a certificate or rights management",
}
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
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._document = document
        self.outline = sorted(self._list_bookmarks(None, (), set()), key=lambda bookmark: bookmark.page)

    def about(self) -> About:
        title, author, *times = (
            one_line(read_string(raw.FPDF_GetMetaText, self._document, name))
            for name in (b"Title", b"Author", b"CreationDate", b"ModDate")
        )
        is_title = any(map(str.isalpha, title)) and not _NO_TITLE.fullmatch(title)
        time = next(filter(None, map(_parse_time, times)), None)
        return About(title if is_title else None, time, author=author or None, time_is_property=True)

    def label(self, number: int) -> str | None:
        """The page's number as printed, if that differs."""
        label = one_line(read_string(raw.FPDF_GetPageLabel, self._document, number - 1), limit=40)
        return label if label not in ("", str(number)) else None

    def _list_bookmarks(self, parent: Any, above: tuple[str, ...], seen: set[int]) -> Iterator[Bookmark]:
        """A damaged outline may lead round in a circle."""
        entry = raw.FPDFBookmark_GetFirstChild(self._document, parent)
        while entry and (address := addressof(entry.contents)) not in seen:
            seen.add(address)
            titles = (*above, read_string(raw.FPDFBookmark_GetTitle, entry))
            index = raw.FPDFDest_GetDestPageIndex(self._document, raw.FPDFBookmark_GetDest(self._document, entry))
            if index >= 0:
                yield Bookmark(index + 1, titles)
            if len(titles) < MAX_OUTLINE_DEPTH:
                yield from self._list_bookmarks(entry, titles, seen)
            entry = raw.FPDFBookmark_GetNextSibling(self._document, entry)


def why_unopened(source: Source, error: pdfium.PdfiumError) -> str:
    source.stream.seek(0)
    if b"%PDF-" not in source.stream.read(1024):
        return "it is not a PDF, despite its name"
    return _CAUSES.get(error.err_code, "the PDF is damaged or incomplete")


def _parse_time(stated: str) -> datetime | None:
    if not (found := _TIME.match(stated)):
        return None
    year, month, day, hour, minute, second, zone_hours, zone_minutes = found.groups("")
    clock = f"{hour or '00'}:{minute or '00'}:{second or '00'}{zone_hours or '+00'}:{zone_minutes or '00'}"
    return parse_time(f"{year}-{month or '01'}-{day or '01'}T{clock}")
