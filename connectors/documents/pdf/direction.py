"""Text that runs from right to left, as Arabic and Hebrew do. A PDF has it in the order of drawing, not of reading."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from connectors.documents.pdf.geometry import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_EMBEDDED = re.compile(r"[A-Za-z\d]+(?:[-.,:/][A-Za-z\d]+)*")
_EDGES = re.compile(r"(\W*)(.*?)(\W*)")
_PUNCTUATION = re.compile(r"([.,;:!?()]*)(.*?)([.,;:!?()]*)")
_OPENING, _CLOSING = str.maketrans(")]", "(["), str.maketrans("([", ")]")


def runs_leftwards(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def order_glyphs(characters: Sequence[tuple[float, str]]) -> str:
    """Spell a word from its characters, each with its distance from the right.

    pdfium reverses the letters of a ligature, which share one place.
    """
    glyphs: list[tuple[float, str]] = []
    marks: list[tuple[float, str]] = []
    for place, sharing in groupby(characters, key=lambda character: character[0]):
        letters = "".join(letter for _, letter in sharing)[::-1]
        (marks if all(map(unicodedata.combining, letters)) else glyphs).append((place, letters))
    glyphs = sorted(glyphs) or [(0, "")]
    for place, mark in marks:
        nearest = min(range(len(glyphs)), key=lambda number: abs(glyphs[number][0] - place))
        glyphs[nearest] = glyphs[nearest][0], glyphs[nearest][1] + mark
    return _face_brackets(_EMBEDDED.sub(lambda run: run[0][::-1], "".join(letters for _, letters in glyphs)))


def order_words(words: Sequence[Word], *, is_mirrored: bool) -> list[Word]:
    """In the direction of most of their letters, except that a run in the other direction is read from its far end."""
    text = "".join(word.text for word in words)
    leftwards = runs_leftwards(text) if any(map(str.isalpha, text)) else is_mirrored

    def runs_against(word: Word) -> bool:
        return any(map(str.isalpha, word.text)) and bool(RIGHT_TO_LEFT.search(word.text)) != leftwards

    ordered: list[Word] = []
    in_line = sorted(words, key=lambda word: word.left, reverse=leftwards != is_mirrored)
    for is_against, run in groupby(in_line, key=runs_against):
        ordered += list(run)[:: -1 if is_against else 1]
    return [_turn_punctuation(word) for word in ordered] if leftwards else ordered


def _turn_punctuation(word: Word) -> Word:
    """The comma after a number or a Latin word stands on its left."""
    parts = _PUNCTUATION.fullmatch(word.text)
    if parts is None or not parts[1] or RIGHT_TO_LEFT.search(word.text):
        return word
    return replace(word, text=_face_brackets(parts[3][::-1] + parts[2] + parts[1][::-1]))


def _face_brackets(text: str) -> str:
    """Programs differ on whether a mirrored bracket is saved as it looks or as it means."""
    parts = _EDGES.fullmatch(text)
    return parts[1].translate(_OPENING) + parts[2] + parts[3].translate(_CLOSING) if parts and parts[2] else text
