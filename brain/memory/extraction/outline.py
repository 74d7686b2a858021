"""A document as lines: each sentence, list item or row, with what it stands under."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import groupby, islice, takewhile

from brain.memory.extraction.sections import Section, find_section, name_section
from brain.memory.extraction.statements import with_items, with_reason
from connectors.base import Passage
from connectors.blocks import Block, Cell, Kind
from connectors.text.dates import find_heading_date
from connectors.text.prose import sentences

LABEL_WORDS = 6
MOST_ITEMS = 8

_STOPS = (".", "!", "?")
_NOT_STATEMENTS = (Kind.CODE, Kind.HEADER_ROW, Kind.HEADING, Kind.COMMENT)
_LINK_TARGET = re.compile(r"\s*\[[^\]]+\]: ")
_BOLD_LINE = re.compile(r"^[ \t]*\*\*([^*\n]+)\*\*(?=:?[ \t]*$)", re.MULTILINE)
_CAUSE = re.compile(r"[\W\d]*(?:root causes?|cause)(?: analysis)?\W*", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^:::.*?$", re.DOTALL | re.MULTILINE)
_BOX = re.compile(r"\[(?P<mark>[ xX])\] ")
_ASSIGNMENT = re.compile(r"\b(?:owner|who|assign\w+|responsible|due|when|deadline|status)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    text: str
    index: int
    """The position of its passage."""
    headings: tuple[str, ...] = ()
    """Outermost first. A short line that stands by itself, such as one in bold, counts as the innermost."""
    leads: tuple[str, ...] = ()
    """The items that it is nested in, and the sentence that introduces its list."""
    previous: str = ""
    """The sentence before it in the same paragraph or item."""
    depth: int = 0
    """0 for prose, and more for an item the further it is indented."""
    is_ticked: bool | None = None
    """None if it has no check box."""
    is_row: bool = False

    @cached_property
    def section(self) -> Section | None:
        label, colon, _ = self.text.partition(": ")
        return find_section([*self.headings, *self.leads, *([label] if colon and len(label) < 40 else [])])

    @cached_property
    def day(self) -> datetime | None:
        """The date in its nearest heading that has one, as where one file holds the minutes of many meetings."""
        return find_heading_date(self.headings)

    @property
    def is_under_cause(self) -> bool:
        """Whether its own heading says in so many words that the cause follows."""
        return bool(self.headings and _CAUSE.fullmatch(self.headings[-1]))

    @property
    def is_label(self) -> bool:
        is_short = self.text.count(" ") < LABEL_WORDS and ": " not in self.text
        return is_short and not (self.depth or self.is_row or self.previous or self.text.endswith(_STOPS))


def read_lines(passages: Iterable[tuple[int, Passage]]) -> list[Line]:
    """The passages come with their positions."""
    found = (line for index, passage in passages for line in _split_passage(index, passage))
    lines: list[Line] = []
    for _, section in groupby(found, key=lambda line: line.headings):
        lines += _complete_thoughts(list(_nest_lines(section)))
    return lines


def _split_passage(index: int, passage: Passage) -> Iterator[Line]:
    for block in passage.blocks:
        if block.kind is Kind.DATA_ROW:
            texts = _read_row(block, is_in_sheet=bool(passage.locator.keys() & {"range", "rows"}))
            yield from (Line(text, index, passage.path, is_row=True) for text in texts)
        elif block.kind not in _NOT_STATEMENTS and not _LINK_TARGET.match(block.text):
            yield from _split_block(index, passage.path, block)


def _split_block(index: int, headings: tuple[str, ...], block: Block) -> Iterator[Line]:
    indent = len(block.text) - len(block.text.lstrip())
    own_depth = 1 + indent + block.level if block.kind is Kind.LIST_ITEM else 0
    previous = ""
    for sentence in sentences({index: _BOLD_LINE.sub(r"\1", _COMMENT.sub("", block.text))}):
        box = _BOX.match(sentence.text)
        text = sentence.text[box.end() :] if box else sentence.text
        follows = previous.endswith(_STOPS) and not sentence.is_item
        depth = own_depth or int(sentence.is_item)
        yield Line(text, index, headings, (), previous * follows, depth, box and box["mark"] != " ")
        previous = text


def _read_row(row: Block, *, is_in_sheet: bool) -> list[str]:
    """A row states the decision or action in the column of that name, or else it is a name and its value."""
    assignment = [cell.labelled for cell in row.cells if _ASSIGNMENT.search(cell.label)]
    remark = f" ({'; '.join(assignment)})" if assignment else ""
    if stated := [cell for cell in row.cells if _states_action_or_decision(cell, is_assigned=bool(assignment))]:
        return [cell.labelled.rstrip(".") + remark for cell in stated]
    if len(row.cells) == 2 and name_section(row.cells[0].text):
        return [f"{row.cells[0].text.rstrip(':')}: {row.cells[1].text}"]
    if is_in_sheet or not row.cells:
        return [cell.labelled for cell in row.cells if " decided " in cell.text or " agreed " in cell.text]
    return [max((cell.text for cell in row.cells), key=len).rstrip(".") + remark] if assignment else []


def _states_action_or_decision(cell: Cell, *, is_assigned: bool) -> bool:
    """A log of events may also have a column "Action", but nobody is given those to do."""
    section = name_section(cell.label) if cell.header and cell.text.count(" ") >= 2 else None
    is_action = section is Section.ACTIONS and (is_assigned or cell.label.lower() != "action")
    return is_action or (section is Section.DECISION and cell.label.lower() != "outcome")


def _nest_lines(section: Iterable[Line]) -> Iterator[Line]:
    above: list[Line] = []
    label: tuple[str, ...] = ()
    for line in section:
        is_introduced = bool(above) and above[-1].is_label and not line.depth
        introduction = (above[-1].text,) if is_introduced else ()
        above = [outer for outer in above if outer.depth < line.depth or (line.previous and outer.depth == line.depth)]
        if line.is_label and not line.text.endswith(":"):
            label = (line.text,)
        leads = tuple(outer.text for outer in above if outer.depth < line.depth) or introduction
        yield replace(line, headings=line.headings + label * (not line.is_label), leads=leads)
        if line.text.endswith(":") or (line.depth and not line.previous):
            above = [*(outer for outer in above if outer.depth < line.depth), line]


def _complete_thoughts(lines: Sequence[Line]) -> Iterator[Line]:
    """A sentence takes in the reason that follows it, and one that ends in a colon takes in its list."""
    for number, line in enumerate(lines):
        following = lines[number + 1 : number + 1 + 2 * MOST_ITEMS]
        if line.text.endswith(":") and line.text.count(" ") >= 3:
            listed = takewhile(lambda later: later.leads[-1:] == (line.text,), following)  # noqa: B023
            items = [item.text for item in islice(listed, MOST_ITEMS) if not item.previous and item.index == line.index]
            yield replace(line, text=with_items(line.text, items)) if items else line
        elif following and following[0].previous:
            yield replace(line, text=with_reason(line.text, following[0].text))
        else:
            yield line
