"""Cut a long text into passage-sized pieces.

Each cut aims at an equal share of what remains, so the last piece is no stub. It then moves to the nearest boundary of
the best kind within reach: a paragraph, a sentence that ends a line, a line, a sentence, a word.
"""

import math
import re
from collections.abc import Iterator

from connectors.locators import Locator

PASSAGE_CHARS = 1200
_AIM = 1100
_REACH = 250
_BOUNDARIES = [re.compile(each) for each in (r"\n[ \t]*\n", r"[.!?:] ?\n", r"\n", r"[.!?][\"')]?\s|。", r"\s")]
_VISIBLE = re.compile(r"\S")


def split(text: str) -> list[tuple[int, int]]:
    """The slices of `text` that make its passages: in order, apart, and without the white space between them."""
    spans = []
    position, stop = 0, len(text.rstrip())
    while visible := _VISIBLE.search(text, position, stop):
        start = visible.start()
        position = _next_cut(text, start, stop)
        spans.append((start, start + len(text[start:position].rstrip())))
    return spans


def pieces(text: str, unit: str, number: int) -> Iterator[tuple[Locator, str]]:
    """The passages of one line or page, each with its locator. `chars` appears only where there are several."""
    spans = split(text)
    for start, end in spans:
        chars = {"chars": [start, end]} if len(spans) > 1 else {}
        yield {unit: [number, number], **chars}, text[start:end]


def _next_cut(text: str, start: int, stop: int) -> int:
    remaining = stop - start
    if remaining <= PASSAGE_CHARS:
        return stop
    ideal = start + remaining // math.ceil(remaining / _AIM)
    low, high = ideal - _REACH, min(ideal + _REACH, start + PASSAGE_CHARS)
    for boundary in _BOUNDARIES:
        if cuts := [found.end() for found in boundary.finditer(text, low, high)]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal
