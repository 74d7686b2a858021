"""What the models are shown of a passage."""

import re
from pathlib import PurePath

from brain.store import tables as t
from brain.text.terms import terms_of
from connectors.base import Passage
from connectors.blocks import Block, Cell, row_text
from connectors.text.values import FIGURES, ValueType

FIGURES_SHOWN = 2
LONG_TABLE, WORDS_OF_A_ROW = 100, 32
ROW_KEYS = ("range", "rows")

_HAS_WORD = re.compile(r"[^\W\d_]{2}")
_MARKUP = re.compile(r"(?<=\])\([^()]{0,500}\)|</?[a-z][^<>]{0,500}>")


def is_row(passage: Passage) -> bool:
    return any(key in passage.locator for key in ROW_KEYS)


def label_of(passage: Passage) -> str:
    """What names a row: its first cell, with the groups above it if no header says what that is. A title has none."""
    if not passage.rows or not (row := passage.rows[0]).cells:
        return ""
    first = row.cells[0]
    return first.text if first.header else " ".join([*row.parents, first.text])


def model_input(passage: Passage, artifact: t.Artifact, query: str | None = None) -> str:
    """A turn goes with its speaker. Anything else goes with its file's name, its title and its heading.

    A row's figures tell a model little and would crowd out its label, so only those that a query asks for are kept.
    Nor do the targets of links, or tags, which can be half of a page's tokens.
    """
    if passage.turn:
        return f"{passage.turn.speaker}: {passage.text}" if passage.turn.speaker else passage.text
    if artifact.is_managed:
        return passage.text
    stem = PurePath(artifact.name).stem
    title = "" if artifact.title == stem or passage.heading.startswith(artifact.title) else artifact.title
    is_data = is_row(passage) and passage.rows
    text = _telling_cells(passage.rows[0], query) if is_data else _MARKUP.sub("", passage.text)
    return "\n".join(filter(None, (re.sub("[_-]", " ", stem), title, passage.heading, text)))


def embedder_input(passage: Passage, artifact: t.Artifact, part_size: int) -> str:
    """A long table would take most of the embedding, mostly for headers that tell none of its rows from another.

    Its rows therefore give only the first words of their text cells. All of a row is still found by its words.
    """
    if part_size <= LONG_TABLE or not (is_row(passage) and passage.rows):
        return model_input(passage, artifact)
    texts = [cell.text for cell in passage.rows[0].cells if cell.value.type == ValueType.TEXT]
    words = " ; ".join(text for text in texts if _HAS_WORD.search(text)).split()
    return " ".join(words[:WORDS_OF_A_ROW]) or passage.heading


def _telling_cells(row: Block, query: str | None) -> str:
    asked = terms_of(query or "").keys()
    figures = sorted(filter(_is_figure, row.cells[1:]), key=lambda cell: -len(asked & terms_of(cell.labelled).keys()))
    dropped = figures[FIGURES_SHOWN if query else 0 :]
    return row_text([cell for cell in row.cells if cell not in dropped], row.parents) if dropped else row.text


def _is_figure(cell: Cell) -> bool:
    """Or a mark that stands for a missing one, such as a dash or an x."""
    return bool(cell.header) and (not any(map(str.isalpha, cell.text[:-1])) or cell.value.type in FIGURES)
