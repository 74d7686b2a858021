"""Make blocks of a page. What they are depends only on the file, and not on which pages were read before."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors.blocks import Block, Kind, clean_blocks
from connectors.chunking import PASSAGE_CHARS
from connectors.cleaning import clean
from connectors.documents.pdf.columns import split_columns
from connectors.documents.pdf.geometry import Line
from connectors.documents.pdf.margins import Margin, find_margin
from connectors.documents.pdf.page import Page, read_page
from connectors.documents.pdf.paragraphs import ITEM, Hyphens, ends_sentence, group_paragraphs, runs_on
from connectors.documents.pdf.phrases import close_up
from connectors.documents.pdf.tables import Table, find_tables
from connectors.documents.sections import unplaced
from connectors.inline import RunWriter
from connectors.secrets import MASK
from connectors.secrets.cells import has_hint
from connectors.tables.rows import EmbeddedTable
from connectors.text.prose import find_sentence_spans

MAX_TABLE_PAGES = 40
"""How far back a table's header is looked for. Quoting a page may have to read that many more."""


class _Body(NamedTuple):
    """Each of its `parts` is a table, or the stretches of lines between two tables."""

    header: Margin
    parts: list[Table | list[list[Line]]]
    footer: Margin

    @property
    def opening_table(self) -> Table | None:
        """The table that the page opens with, perhaps after the last lines of a cell that the page break cut."""
        match self.parts:
            case [Table() as table, *_]:
                return table
            case [[lines], Table() as table, *_] if all(map(table.has_room_for, lines)):
                return table
        return None


class _Text(NamedTuple):
    above: list[Block]
    body: list[Block]
    below: list[Block]


class RunOn(NamedTuple):
    """The two parts of a sentence that a page break cuts."""

    start: str
    end: str


class Layout:
    def __init__(self, document: pdfium.PdfDocument, writer: RunWriter) -> None:
        self._document, self._writer = document, writer
        self.load = lru_cache(maxsize=8)(self._load)
        self._arrange = lru_cache(maxsize=2 * MAX_TABLE_PAGES)(self._arrange_body)
        self._write = lru_cache(maxsize=4)(self._write_page)
        self.find_run_on = lru_cache(maxsize=4)(self._find_run_on)

    def read_blocks(self, number: int) -> list[Block]:
        """They are yet to be placed. A sentence that a page break cuts is on neither page: see `find_run_on`."""
        above, body, below = self._write(number)
        if arriving := self.find_run_on(number - 1):
            body = [body[0]._replace(text=body[0].text[len(arriving.end) :].lstrip()), *body[1:]]
        if leaving := self.find_run_on(number):
            body = [*body[:-1], body[-1]._replace(text=body[-1].text.removesuffix(leaving.start).rstrip())]
        return [block for block in (*above, *body, *below) if block.text]

    def _find_run_on(self, number: int) -> RunOn | None:
        """The sentence that starts on this page and ends on the next."""
        page, following = self.load(number), self.load(number + 1)
        if not page or not following or page.is_scan or following.is_scan:
            return None
        before = self._arrange(number).parts
        if not before or isinstance(before[-1], Table) or ends_sentence(before[-1][-1][-1].text):
            return None
        after = self._arrange(number + 1).parts
        if not after or isinstance(after[0], Table) or not runs_on(before[-1][-1], after[0][0][0]):
            return None
        last, first = self._write(number).body[-1].text, self._write(number + 1).body[0].text
        starts, ends = (find_sentence_spans(text.replace("\n", " ")) for text in (last, first))
        if not starts or not ends:
            return None
        start, end = last[starts[-1][0] :], first[: ends[0][1]].rstrip()
        is_sentence = ends_sentence(end) and not ends_sentence(start) and len(start + end) < PASSAGE_CHARS
        return RunOn(start, end) if is_sentence else None

    def _write_page(self, number: int) -> _Text:
        """A running header or footer is given once, where it first appears."""
        if not (page := self.load(number)):
            return _Text([], [], [])
        header, parts, footer = body = self._arrange(number)
        hyphens = Hyphens(
            page.text, lambda: (found.text for found in map(self.load, (number - 1, number + 1)) if found)
        )
        blocks: list[Block] = []
        for part in parts:
            if isinstance(part, Table):
                table = self._continue_table(part, number) if part is body.opening_table else part
                blocks += _read_rows(table, hyphens, number)
            else:
                blocks += _read_paragraphs(part, hyphens)
        before = [f"Page header: {text}" for text in header.news]
        after = [*(f"Page footer: {text}" for text in footer.news), *filter(None, [page.aside])]
        if blocks and blocks[-1].kind is not Kind.DATA_ROW and not ends_sentence(blocks[-1].text):
            before, after = before + after[: len(footer.news)], after[len(footer.news) :]  # keep out of the sentence
        above, below = ([unplaced(Kind.PARAGRAPH, hyphens.mend(text)) for text in texts] for texts in (before, after))
        cleaned = clean_blocks([*above, *blocks, *below])
        stop = len(above) + len(blocks)
        return _Text(cleaned[: len(above)], cleaned[len(above) : stop], cleaned[stop:])

    def list_opening(self, number: int, page: Page) -> list[str]:
        """The lines that may hold the page's own heading: its running header, and those before any table."""
        header, parts, _ = self._arrange(number)
        body = parts[0][0] if parts and isinstance(parts[0], list) else []
        return [line.text for line in (*page.lines[: header.depth], *body)]

    def _load(self, number: int) -> Page | None:
        """None if there is no such page, or it is damaged."""
        if not 1 <= number <= len(self._document):
            return None
        try:
            with closing(self._document[number - 1]) as page:
                return read_page(page, self._writer)
        except pdfium.PdfiumError:
            return None

    def _arrange_body(self, number: int) -> _Body:
        header, footer = (find_margin(number, self.load, at_top=at_top) for at_top in (True, False))
        parts: list[Table | list[list[Line]]] = []
        if page := self.load(number):
            if header.depth + footer.depth >= len(page.lines):
                header = footer = Margin(0, [])
            for column in split_columns(page.lines[header.depth : len(page.lines) - footer.depth], page.drawings):
                found = find_tables(close_up(column, page.drawings), page.drawings)
                for _, alike in groupby(found, key=type):
                    _add_parts(parts, list(alike))
        return _Body(header, parts, footer)

    def _continue_table(self, table: Table, number: int) -> Table:
        """The table that opens a page, under the header that it had on an earlier one."""
        continued, later, label = table, table, None
        for earlier in range(number - 1, max(number - 1 - MAX_TABLE_PAGES, 0), -1):
            parts = [] if later.is_sure else self._arrange(earlier).parts
            if not parts or not isinstance(start := parts[-1], Table) or not (joined := table.under_header_of(start)):
                break
            label = label or start.last_label
            continued, later = replace(joined, label_above=label), start
            if start is not self._arrange(earlier).opening_table:
                break
        return continued


def _add_parts(parts: list[Table | list[list[Line]]], found: list[Line | Table]) -> None:
    if not (lines := [line for line in found if isinstance(line, Line)]):
        parts += [table for table in found if isinstance(table, Table)]
    elif parts and isinstance(parts[-1], list):
        parts[-1].append(lines)
    else:
        parts.append([lines])


def _read_paragraphs(stretches: list[list[Line]], hyphens: Hyphens) -> Iterator[Block]:
    for lines in group_paragraphs(stretches):
        text = hyphens.mend("\n".join([line.text for line in lines]))
        yield unplaced(Kind.LIST_ITEM if ITEM.match(text) else Kind.PARAGRAPH, text)


def _read_rows(found: Table, hyphens: Hyphens, number: int) -> list[Block]:
    table, hidden = EmbeddedTable(), _find_secrets(found)
    for row, cells in enumerate(found.rows, start=1):
        for cell in cells:
            text = MASK if hidden and hidden.intersection(cell.text.split()) else hyphens.mend(cell.text)
            table.add(row, cell.left, text, width=cell.right - cell.left + 1, bold=cell.bold)
    return table.plain_blocks(found.depth, {"pages": [number, number]}, found.label_above)


def _find_secrets(table: Table) -> set[str]:
    """Columns can be misjudged, so the words that would be masked in plain lines are masked wherever they fall."""
    lines = "\n".join(" ".join([cell.text for cell in row]) for row in table.rows)
    return set(lines.split()) - set(clean(lines).split()) if has_hint(lines) else set()
