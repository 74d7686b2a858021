"""What the models are shown of a passage."""

import re
from pathlib import PurePath

from brain.retrieval.terms import terms_of
from brain.store import tables as t
from connectors.base import Passage

CELL_BREAK = " | "
FIGURES_SHOWN = 2
ROW_KEYS = ("range", "rows")

_FIGURE = re.compile(r": [^\w]*[\d.,\s-]*\w?\W*$")
_MARKUP = re.compile(r"(?<=\])\([^()]{0,500}\)|</?[a-z][^<>]{0,500}>")


def is_row(passage: Passage) -> bool:
    return any(key in passage.locator for key in ROW_KEYS)


def label_of(row: str) -> str:
    """The value in a row's first cell. A title or a line of headers has none."""
    return row.partition(CELL_BREAK)[0].rpartition(": ")[2] if ": " in row else ""


def gist(passage: Passage, artifact: t.Artifact, query: str | None = None) -> str:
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
    text = _telling_cells(passage.text, query) if is_row(passage) else _MARKUP.sub("", passage.text)
    return "\n".join(filter(None, (re.sub("[_-]", " ", stem), title, passage.heading, text)))


def _telling_cells(row: str, query: str | None) -> str:
    label, *cells = row.split(CELL_BREAK)
    figures, asked = [cell for cell in cells if _FIGURE.search(cell)], terms_of(query or "").keys()
    ranked = sorted(figures, key=lambda cell: -len(asked & terms_of(cell).keys()))
    dropped = set(ranked[FIGURES_SHOWN if query else 0 :])
    return CELL_BREAK.join([label, *(cell for cell in cells if cell not in dropped)])
