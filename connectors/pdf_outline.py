"""Say which section of a PDF's outline a place on a page belongs to.

A section starts on the page that its bookmark points to: at the line that repeats its title, or else at the top.
"""

import ctypes
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors.cleaning import one_line

_MAX_DEPTH = 6


@dataclass(frozen=True, slots=True)
class _Section:
    page: int
    path: tuple[str, ...]

    @property
    def heading(self) -> str:
        return " > ".join(filter(None, map(one_line, self.path)))


@dataclass(frozen=True, slots=True)
class PageHeadings:
    """The heading that runs on from earlier pages, and where on this page others take over."""

    carried: str
    starts: list[tuple[int, str]]

    def at(self, position: int) -> str:
        return next((heading for start, heading in reversed(self.starts) if start <= position), self.carried)


class Outline:
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._sections = sorted(_sections(document), key=lambda section: section.page)
        self._pages = [section.page for section in self._sections]

    def on_page(self, number: int, text: str) -> PageHeadings:
        first, stop = bisect_left(self._pages, number), bisect_right(self._pages, number)
        starts: list[tuple[int, str]] = []
        for section in self._sections[first:stop]:
            position = _find_title(section.path[-1], text)
            # Of several sections that cannot be placed, only the first is sure to be at the top.
            if position is not None or not starts:
                starts.append((position or 0, section.heading))
        starts.sort(key=lambda start: start[0])
        return PageHeadings(self._sections[first - 1].heading if first else "", starts)


def _sections(document: pdfium.PdfDocument) -> Iterator[_Section]:
    path: tuple[str, ...] = ()
    for bookmark in document.get_toc(max_depth=_MAX_DEPTH):
        path = (*path[: bookmark.level], _title(bookmark))
        destination = bookmark.get_dest()
        if destination and (index := destination.get_index()) is not None:
            yield _Section(index + 1, path)


def _title(bookmark: pdfium.PdfBookmark) -> str:
    """`get_title` raises on a lone surrogate, which would cost the whole file."""
    size = pdfium.raw.FPDFBookmark_GetTitle(bookmark, None, 0)
    buffer = ctypes.create_string_buffer(size)
    pdfium.raw.FPDFBookmark_GetTitle(bookmark, buffer, size)
    return buffer.raw[:-2].decode("utf-16-le", errors="ignore")


def _find_title(title: str, text: str) -> int | None:
    words = re.findall(r"\w+", title)[:12]
    pattern = r"^[^\w\n]{0,8}(?:[\d.]{1,12} {1,4})?" + r"\W{1,8}".join(words) + r"\b"
    found = re.search(pattern, text, re.IGNORECASE | re.MULTILINE) if words else None
    return found.start() if found else None
