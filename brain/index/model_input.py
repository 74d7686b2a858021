"""What the models are shown of a passage."""

import re
from pathlib import PurePath
from string import punctuation

from brain.store import tables as t
from brain.text.terms import terms_of
from brain.text.words import INDEX_STOP_WORDS
from connectors.base import Passage
from connectors.blocks import Block, Cell, row_text
from connectors.text.values import FIGURES, ValueType

FIGURES_SHOWN = 2
LONG_TABLE = 100
WORDS_OF_A_ROW, WORDS_OF_A_LABEL = 16, 2
ROW_KEYS = ("range", "rows")

_HAS_WORD = re.compile(r"[^\W\d_]{2}")
_MARKUP = re.compile(r"(?<=\])\([^()]{0,500}\)|</?[a-z][^<>]{0,500}>")
_LETTERS = re.compile(r"[^\W\d_]+")
_LAYOUT = re.compile(r"https?://[!-~]+|\[[ xX]\]|[*_`\[\]~•●]+|\|?-{2,}[-|: ]*|^ *(?:#+|[-+>]) ", re.MULTILINE)
# An address or a word with a long number in it, anywhere, or a code such as AC-2 that is all of a cell.
_IDENTIFIER = re.compile(r"(?<![!-~])(?=[!-~]*?(?:\d{3}|@|://))[!-~]+|^(?=.*\d)[!-~]+$")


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
    """Embedding takes most of the time of understanding, so what adds tokens and no meaning is left out.

    All of a passage is still found by its words.
    """
    if is_row(passage) and passage.rows and part_size > LONG_TABLE:
        return _summarize_row(passage.rows[0]) or passage.heading
    shown = model_input(passage, artifact)
    if passage.turn or artifact.is_managed or is_row(passage):
        return shown
    name, _, rest = shown.partition("\n")
    is_repeated = _words_of(name) <= _words_of(rest.partition("\n")[0])
    return " ".join(_LAYOUT.sub(" ", rest if is_repeated and rest else shown).split())


def _summarize_row(row: Block) -> str:
    """Its first few words, from free text before labels. Rows that differ only in figures and ids come out alike."""
    texts = dict.fromkeys(_IDENTIFIER.sub(" ", cell.text) for cell in row.cells if not _is_value(cell))
    cells = [text.split() for text in texts if _HAS_WORD.search(text)]
    cells.sort(key=lambda words: len(words) <= WORDS_OF_A_LABEL)
    summary: list[str] = []
    for words in cells:
        summary += words if len(words) <= WORDS_OF_A_ROW else _drop_stop_words(words)
    return " ".join(summary[:WORDS_OF_A_ROW])


def _is_value(cell: Cell) -> bool:
    return not _HAS_WORD.search(cell.text) or cell.value.type != ValueType.TEXT


def _drop_stop_words(words: list[str]) -> list[str]:
    """And repeats, and the punctuation around words."""
    bare = dict.fromkeys(word.strip(punctuation) for word in words)
    return [word for word in bare if word and word.lower() not in INDEX_STOP_WORDS]


def _words_of(text: str) -> set[str]:
    return set(_LETTERS.findall(text.casefold()))


def _telling_cells(row: Block, query: str | None) -> str:
    asked = terms_of(query or "").keys()
    figures = sorted(filter(_is_figure, row.cells[1:]), key=lambda cell: -len(asked & terms_of(cell.labelled).keys()))
    dropped = figures[FIGURES_SHOWN if query else 0 :]
    return row_text([cell for cell in row.cells if cell not in dropped], row.parents) if dropped else row.text


def _is_figure(cell: Cell) -> bool:
    """Or a mark that stands for a missing one, such as a dash or an x."""
    return bool(cell.header) and (not any(map(str.isalpha, cell.text[:-1])) or cell.value.type in FIGURES)
