"""Join lines into paragraphs. A paragraph keeps its line breaks, except where one falls inside a word."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median

from connectors.documents.pdf.geometry import Line
from connectors.documents.pdf.phrases import BULLET, ITEM_NUMBER
from connectors.documents.pdf.words import LINE_END_HYPHEN

ITEM = re.compile(rf"(?:{BULLET.pattern}|{ITEM_NUMBER.pattern}|-) ")

_SINGLE_SPACED = 0.35
_DOUBLE_SPACED = 1.6
_FULL_LINE = 0.75
_ENDING = (".", "!", "?", ":", ";", "。")
_BROKEN_WORD = re.compile(rf"(?<![\w-])([\w-]*){LINE_END_HYPHEN}\n?(\w*)")
_WHOLE_WORD = re.compile(rf"[\w{LINE_END_HYPHEN}-]+")
_NO_WORD = re.compile(r"[a-z]?(?:ing|ions?|ment|ments|ness|ity|ities|ous|ence|ance|ive|ial|ble|ly|ed|ture)")


def group_paragraphs(stretches: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """A paragraph may run on from one stretch, such as a column, into the next."""
    paragraph: list[Line] = []
    for lines in stretches:
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        gaps = [above.gap_to(below) for above, below in pairwise(lines)]
        spacing = min(max(_SINGLE_SPACED, median(gaps or [0]) + 0.15), _DOUBLE_SPACED)
        for line in lines:
            if paragraph:
                above = paragraph[-1]
                is_full = above.right - left > _FULL_LINE * (right - left)
                is_next = line is not lines[0] and is_full and above.gap_to(line) <= spacing
                if not (_continues_sentence(above, line) or (is_next and _is_alike(above, line))):
                    yield paragraph
                    paragraph = []
            paragraph.append(line)
    if paragraph:
        yield paragraph


def runs_on(before: Sequence[Line], after: Line) -> bool:
    """Whether the last of a page's lines may go on in the line that opens the next page."""
    last = before[-1]
    if ends_sentence(last.text) or ITEM.match(after.text) or not _is_alike(last, after):
        return False
    left, right = min(line.left for line in before), max(line.right for line in before)
    is_full = len(before) > 1 and last.right - left > _FULL_LINE * (right - left)
    return after.text[0].islower() or (is_full and after.is_bold == last.is_bold)


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"')”").endswith(_ENDING)


def _continues_sentence(above: Line, line: Line) -> bool:
    if above.gap_to(line) > _DOUBLE_SPACED or ends_sentence(above.text) or ITEM.match(line.text):
        return False
    return line.text[0].islower() or above.text.endswith(LINE_END_HYPHEN)


def _is_alike(above: Line, line: Line) -> bool:
    is_item = BULLET.match(line.text) or (
        ITEM.match(line.text) and (ends_sentence(above.text) or ITEM.match(above.text))
    )
    is_spaced = ends_sentence(above.text) and above.gap_to(line) > _SINGLE_SPACED
    is_restyled = abs(above.height - line.height) > 0.2 * line.height or (above.is_bold and not line.is_bold)
    return not (is_item or is_spaced or is_restyled)


class Hyphens:
    """Tells a hyphen that belongs to a word from one that only breaks it, by how the pages around spell that word.

    Where they do not have it, the hyphen goes only if this page can be seen to break words. Most programs never do.
    """

    def __init__(self, page: str, nearby: Callable[[], Iterable[str]]) -> None:
        self._page, self._nearby = page, nearby

    def mend(self, text: str) -> str:
        return _BROKEN_WORD.sub(self._mend_word, text) if LINE_END_HYPHEN in text else text

    def _mend_word(self, broken: re.Match[str]) -> str:
        head, tail = broken.groups()
        is_break = self._judge(head, tail)
        if is_break is None:
            is_break = self._breaks_words and not {head.lower(), tail} <= self._vocabulary
        return head + tail if is_break else f"{head}-{tail}"

    def _judge(self, head: str, tail: str) -> bool | None:
        if not (head.isalpha() and tail.isalpha() and head[-1].islower() == tail.islower()):
            return False
        if f"{head}-{tail}".lower() in self._vocabulary:
            return False
        if (head + tail).lower() in self._vocabulary or _NO_WORD.fullmatch(tail):
            return True
        return None if tail.islower() else False

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(_WHOLE_WORD.findall(" ".join([self._page, *self._nearby()]).lower()))

    @cached_property
    def _breaks_words(self) -> bool:
        return any(self._judge(head, tail) for head, tail in _BROKEN_WORD.findall(self._page))
