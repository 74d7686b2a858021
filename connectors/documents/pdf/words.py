"""The words of a page's text layer, each with its place.

A call to pdfium for every character would cost as much again as parsing the page. So a word is measured at its two
ends, and glyph by glyph only if it may change style or direction on the way. The ends of all words are measured and
compared in bulk, and Python's own loops start from the runs of plain words that this finds.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from ctypes import byref, c_double, c_ulong, create_string_buffer
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, repeat
from struct import Struct
from typing import Any

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]
from numpy.typing import NDArray
from pypdfium2 import raw

from connectors.documents.pdf.calls import unchecked
from connectors.documents.pdf.direction import RIGHT_TO_LEFT, order_glyphs, runs_leftwards
from connectors.documents.pdf.geometry import SPACE, Box, Frame, Word

LINE_END_HYPHEN = "\ufffe"
"""pdfium's sign for a hyphen after which a word goes on in the next line."""

_WORD = re.compile(rf"([^\s{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN})")
_LEADER = re.compile(r"\.{5,}|_{4,}|(?:\. ){4,}\.?")
_MAY_HIDE_A_MARK = re.compile(r"\d(?:[^\W\d]|[.,;:](?!\S))")
_LONE_DOLLAR = re.compile(r"\$(?<!\S\$)(?!\S)")
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-medi", re.IGNORECASE)
_SYMBOLS = str.maketrans("\x02\uf0b7\uf0a7\uf0d8\uf0a8\uf06f\uf0fe\uf0fd\uf078\uf0fc", f"{LINE_END_HYPHEN}•••☐☐☑☒☒✓")
_SYMBOL = re.compile("[\x02\uf000-\uf0ff]")
_QUARTER = math.pi / 2
_MAX_SLANT = 0.4  # in radians; italics are often made by slanting
_SAMPLES = 15
_FONT_NAME_BYTES = c_ulong(128)
_get_box, _get_origin = unchecked(raw.FPDFText_GetLooseCharBox), unchecked(raw.FPDFText_GetCharOrigin)
_get_angle, _get_font = unchecked(raw.FPDFText_GetCharAngle), unchecked(raw.FPDFText_GetFontInfo)
_BOX = Struct("4f")


class TextLayer:
    """`asides` are the words that do not run the way that most do, such as a watermark."""

    def __init__(self, layer: pdfium.PdfTextPage) -> None:
        self._handle, self._rectangle, self._x, self._y = layer.raw, raw.FS_RECTF(), c_double(), c_double()
        self._rectangle_address, self._origin_addresses = byref(self._rectangle), (byref(self._x), byref(self._y))
        self._font_name = create_string_buffer(_FONT_NAME_BYTES.value)
        self.text = _read_characters(layer)
        self.asides: list[str] = []
        starts = range(0, len(self.text), len(self.text) // _SAMPLES + 1)
        turns = Counter(self._count_turns(index) for index in starts if not self.text[index].isspace())
        self._has_right_to_left = bool(RIGHT_TO_LEFT.search(self.text))
        is_mirrored = self._has_right_to_left and runs_leftwards(self.text)
        self.frame = Frame(max(turns, key=turns.__getitem__, default=0) or 0, is_mirrored)
        self._is_plain = self.frame == Frame()

    def read_words(self, page: Box, *, in_runs: bool) -> list[Word]:
        """Those that lie on the page, in the order in which the file draws them.

        With `in_runs`, plain words that only a space parts come as one, which spares every later step most of its work.
        """
        words: list[Word] = []
        text = self._without_leaders()
        level_top = level_bottom = base = height = math.inf
        is_upright = True
        for start, end, first, last, is_mixed in self._find_runs(
            text, page, joins=in_runs and not self._has_right_to_left
        ):
            (left, top, right, bottom), (last_left, last_top, last_right, _) = first, last
            run = " ".join(text[start:end].split())
            if top != level_top or bottom != level_bottom:
                level_top, level_bottom, height = top, bottom, max(bottom - top, 1)
                base, is_upright = self._find_base(start), self._count_turns(start) == self.frame.quarter_turns
            if not is_upright or (last_top >= bottom and abs(last_left - left) < height / 2):
                self.asides.append(run)
            elif self._has_right_to_left and RIGHT_TO_LEFT.search(run):
                words.append(self._read_right_to_left(start, end))
            elif is_mixed:
                words += self._split_at_shifts(start, end)
            else:
                words.append(Word(run, start, min(left, last_left), max(right, last_right), base, height))
        return words

    def _find_runs(self, text: str, page: Box, *, joins: bool) -> Iterator[tuple[int, int, Box, Box, bool]]:
        """Each with its start and end in the text, the boxes of those two glyphs, and whether it may change style."""
        edges = np.fromiter(map(len, _WORD.split(text)), int).cumsum()
        starts, ends = edges[:-1:2], edges[1::2]
        firsts, lasts = self._measure_all(starts), self._measure_all(ends - 1)
        left, top, right, bottom = firsts.T
        height = np.maximum(bottom - top, 1)
        is_shown = (left <= page.right) & (right >= page.left) & (top <= page.bottom) & (bottom >= page.top)
        is_mixed = (abs(lasts[:, 3] - bottom) > height / 20) | _find_holders(_MAY_HIDE_A_MARK, text, starts)
        is_plain = is_shown & ~is_mixed & joins
        gaps = left[1:] - lasts[:-1, 2]
        is_level = (top[1:] == top[:-1]) & (bottom[1:] == bottom[:-1])
        is_next = (starts[1:] == ends[:-1] + 1) & (gaps > -1) & (gaps < SPACE * height[1:])
        is_joined = is_plain[1:] & is_plain[:-1] & is_level & is_next & ~_find_holders(_LONE_DOLLAR, text, starts)[1:]
        opens, closes = is_shown & np.r_[True, ~is_joined], is_shown & np.r_[~is_joined, True]
        columns = starts[opens], ends[closes], firsts[opens], lasts[closes], is_mixed[opens]
        return zip(*(column.tolist() for column in columns), strict=True)

    def strike(self, words: list[Word], strokes: Iterable[Box]) -> list[Word]:
        """The words, with what a stroke runs through marked. One that runs on past the text is part of a drawing."""
        by_base = sorted(words, key=lambda word: word.base)
        bases, tallest = [word.base for word in by_base], max((word.height for word in words), default=0)
        crossing: dict[int, list[Box]] = {}
        for stroke in strokes:
            level = (stroke.top + stroke.bottom) / 2
            near = by_base[bisect_left(bases, level) : bisect_right(bases, level + tallest / 2)]
            if crossed := [word for word in near if _crosses(stroke, word)]:
                covered = sum(min(word.right, stroke.right) - max(word.left, stroke.left) for word in crossed)
                overhang = max(min(w.left for w in crossed) - stroke.left, stroke.right - max(w.right for w in crossed))
                if overhang < crossed[0].height and covered > 0.5 * (stroke.right - stroke.left):
                    for word in crossed:
                        crossing.setdefault(word.start, []).append(stroke)
        if not crossing:
            return words
        return [piece for word in words for piece in self._split_at_strokes(word, crossing.get(word.start, []))]

    def is_bold(self, word: Word) -> bool:
        self._font_name.value = b""
        _get_font(self._handle, word.start, self._font_name, _FONT_NAME_BYTES, None)
        return _names_bold(self._font_name.value)

    def _measure(self, index: int) -> tuple[float, float, float, float]:
        _get_box(self._handle, index, self._rectangle_address)
        left, top, right, bottom = _BOX.unpack_from(self._rectangle)
        return (left, -top, right, -bottom) if self._is_plain else self.frame.place(left, bottom, right, top)

    def _measure_all(self, indexes: NDArray[Any]) -> NDArray[np.float64]:
        boxes = (raw.FS_RECTF * len(indexes))()
        addresses = map(byref, repeat(boxes), range(0, len(indexes) * _BOX.size, _BOX.size))
        deque(map(_get_box, repeat(self._handle), indexes.tolist(), addresses), maxlen=0)
        left, top, right, bottom = np.frombuffer(boxes, np.float32).astype(float).reshape(-1, 4).T
        return np.column_stack(self.frame.place(left, bottom, right, top))

    def _without_leaders(self) -> str:
        """The dots or the line that lead the eye across a page are a gap."""
        if not any(leader in self.text for leader in (".....", "____", ". . . . ")):
            return self.text
        return _LEADER.sub(lambda leader: " " * len(leader[0]), self.text)

    def _find_base(self, index: int) -> float:
        _get_origin(self._handle, index, *self._origin_addresses)
        x, y = self._x.value, self._y.value
        return -y if self._is_plain else self.frame.place(x, y, x, y)[1]

    def _count_turns(self, index: int) -> int | None:
        """Quarter turns to the right, or None if the character stands at a slant."""
        angle = _get_angle(self._handle, index)
        turns: int = round(angle / _QUARTER)
        return turns % 4 if abs(angle - turns * _QUARTER) < _MAX_SLANT else None

    def _cover(self, indexes: Sequence[int], *, is_joined: bool = False) -> Word:
        first, last = Box(*self._measure(indexes[0])), Box(*self._measure(indexes[-1]))
        left, right = min(first.left, last.left), max(first.right, last.right)
        height = max(1, first.bottom - first.top, last.bottom - last.top)
        text = self.text[indexes[0] : indexes[-1] + 1]
        return Word(text, indexes[0], left, right, self._find_base(indexes[0]), height, is_joined)

    def _split_at_shifts(self, start: int, end: int) -> list[Word]:
        pieces = groupby(range(start, end), key=lambda index: round(self._find_base(index), 1))
        return [self._cover(list(piece), is_joined=number > 0) for number, (_, piece) in enumerate(pieces)]

    def _split_at_strokes(self, word: Word, strokes: Sequence[Box]) -> list[Word]:
        def is_struck(index: int) -> bool:
            left, _, right, _ = self._measure(index)
            return any(stroke.left <= (left + right) / 2 <= stroke.right for stroke in strokes)

        if not strokes:
            return [word]
        pieces = [
            (struck, list(run)) for struck, run in groupby(range(word.start, word.start + len(word.text)), is_struck)
        ]
        if len(pieces) == 1:
            return [replace(word, is_struck=pieces[0][0])]
        return [
            replace(self._cover(indexes, is_joined=word.is_joined or number > 0), is_struck=struck)
            for number, (struck, indexes) in enumerate(pieces)
        ]

    def _read_right_to_left(self, start: int, end: int) -> Word:
        boxes = {index: Box(*self._measure(index)) for index in range(start, end)}
        leftwards = 1 if self.frame.is_mirrored else -1
        text = order_glyphs([(leftwards * (box.left + box.right), self.text[index]) for index, box in boxes.items()])
        left, right = min(box.left for box in boxes.values()), max(box.right for box in boxes.values())
        tallest = max(boxes, key=lambda index: boxes[index].bottom - boxes[index].top)
        return replace(self._cover([tallest]), text=text, start=start, left=left, right=right)


def _find_holders(pattern: re.Pattern[str], text: str, starts: NDArray[Any]) -> NDArray[np.bool]:
    """For each of the words that start at these places, whether the pattern is in it."""
    holds = np.zeros(len(starts), bool)
    holds[starts.searchsorted([found.start() for found in pattern.finditer(text)], side="right") - 1] = True
    return holds


@lru_cache(maxsize=256)
def _names_bold(font: bytes) -> bool:
    return bool(_BOLD.search(font))


def _crosses(stroke: Box, word: Word) -> bool:
    rise = (word.base - (stroke.top + stroke.bottom) / 2) / word.height
    return 0.13 < rise < 0.5 and stroke.left < word.right - 1 and word.left + 1 < stroke.right


def _read_characters(layer: pdfium.PdfTextPage) -> str:
    """One for each of pdfium's indexes. Its own text skips some, and joins the halves of a surrogate pair."""
    text: str = layer.get_text_range()
    if len(text) != (count := layer.count_chars()):
        text = "".join(chr(min(raw.FPDFText_GetUnicode(layer, index), 0x10FFFF)) for index in range(count))
    return text.translate(_SYMBOLS) if _SYMBOL.search(text) else text
