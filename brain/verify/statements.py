"""What a passage states, one sentence or one cell at a time.

A question, a guess, a supposition or a reviewer's comment states nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from brain.claims.arithmetic import spell_out
from brain.claims.injection import has_injection
from brain.claims.statements import Cell, Role, Statement
from brain.index.model_input import is_row
from brain.memory.extraction.sections import Section, find_section
from connectors.base import Passage
from connectors.blocks import Block, Kind
from connectors.text.prose import plain, sentences
from connectors.text.values import FIGURES, ValueType

LONGEST_STATEMENT = 600
LONGEST_FRAGMENT = 12

_ROLES: dict[Section | None, Role] = {
    Section.CONTEXT: Role.CONTEXT,
    Section.DECISION: Role.DECISION,
    **dict.fromkeys([Section.ACTIONS, Section.OPTIONS, Section.PROPOSAL], Role.PLAN),
}
_QUOTE_MARK = re.compile(r"^[ \t]*>+ ?", re.MULTILINE)
_UNASSERTED = re.compile(
    r"\?\W*$|^(?:maybe|perhaps|possibly|suppose|supposing|imagine|assuming|what if|in theory|hypothetically|had we)\b"
    r"|\bI(?:'d| would)? (?:think|guess|suspect|wonder|suppose|assume|bet|believe|hope|doubt|suggest|propose)\b"
    r"|\b(?:my (?:guess|hypothesis|theory)|not sure|unclear|rumou?r|probably|presumably|allegedly|hopefully)\b"
    r"|\b(?:might|could) (?:be|have)\b|\bmay have (?:been|\w+ed)\b|^(?:we|I) (?:could|might)\b"
    r"|^if\b.*\b(?:would|\w+'d|could|might)\b|\b(?:would|\w+'d)\b.* if\b|\b(?:check|ask\w*|see|know) (?:if|whether)\b",
    re.IGNORECASE,
)


def extract_statements(passage: Passage, document: str, source: object = None) -> list[Statement]:
    """`document` describes the passage's source, and `source` tells it from others."""
    heading, role = _describe_section(passage, document), _ROLES.get(find_section(passage.path))
    blank = Statement("", document, heading, source=source, passage=passage.digest, role=role)
    # One row or one speaker does not complete what another says, so each is a source of its own.
    prose = replace(blank, source=(source, passage.digest)) if is_row(passage) or passage.turn else blank
    found = [replace(prose, text=text) for text in _sentences(passage)]
    for cell in (cell for row in passage.rows for cell in _cells(row)):
        value = spell_out(cell.value, f"{document} {blank.heading} {cell.label} {cell.header}")
        found.append(replace(blank, text=f"The {cell.header or 'value'} of {cell.label} is {value}.", cell=cell))
    if is_row(passage):
        return found
    return [
        statement for statement in found if len(statement.text) <= LONGEST_STATEMENT and is_asserted(statement.text)
    ]


def is_asserted(sentence: str) -> bool:
    return not (_UNASSERTED.search(sentence) or has_injection(sentence))


def _describe_section(passage: Passage, document: str) -> str:
    if passage.turn:
        return passage.turn.speaker or ""
    headings = map(plain, passage.path)
    return ", ".join(heading for heading in dict.fromkeys(headings) if heading not in document)


def _sentences(passage: Passage) -> Iterator[str]:
    """A short item completes the sentence that opens its list. In a log, a quotation is someone else's words."""
    opening = ""
    prose = "\n\n".join(text for block in passage.blocks for text in _prose_in(block))
    for sentence in sentences({0: prose if passage.turn else _QUOTE_MARK.sub("", prose)}):
        is_fragment = sentence.is_item and len(sentence.text.split()) <= LONGEST_FRAGMENT
        yield f"{opening} {sentence.text}".lstrip() if is_fragment else sentence.text
        if sentence.text.endswith(":") and not sentence.is_item:
            opening = sentence.text


def _prose_in(block: Block) -> list[str]:
    """A note under a table may be a sentence like any other, and a long cell may hold several."""
    if block.kind in (Kind.HEADER_ROW, Kind.DATA_ROW):
        return [cell.text for cell in block.cells if len(cell.text.split()) > LONGEST_FRAGMENT]
    return [] if block.kind is Kind.COMMENT else [block.text]


def _cells(row: Block) -> Iterator[Cell]:
    """A row that opens with a number or a date is named by its next cell too."""
    is_words = [cell.value.type is ValueType.TEXT for cell in row.cells]
    width = 2 if len(row.cells) > 2 and is_words[:2] == [False, True] else 1
    naming, rest = row.cells[:width], row.cells[width:]
    label = " ".join(cell.text for cell in naming)
    if not any(cell.label for cell in naming):
        label = " > ".join([*row.parents, label])
    filled = [cell for cell in row.cells if re.search(r"\w", cell.text)]
    short = {cell: cell.value.type in FIGURES for cell in filled if len(cell.text.split()) <= LONGEST_FRAGMENT}
    for cell in filled:
        if cell in rest:
            words = [other.labelled for other, is_figure in short.items() if other != cell and not is_figure]
            figures = [other.labelled for other, is_figure in short.items() if other != cell and is_figure]
            yield Cell(label, cell.label, cell.text, (*row.parents, *words), tuple(figures))
