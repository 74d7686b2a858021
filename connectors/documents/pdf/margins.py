"""Running headers and footers: lines at a page's edge, set apart from its body, that a page nearby has too.

Only their numbers may differ, and only as the pages' numbers do. Two pages to each side are asked, because a book's
left and right pages differ.
"""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from statistics import median
from typing import NamedTuple

from connectors.documents.pdf.geometry import Line
from connectors.documents.pdf.page import Page

_MAX_LINES = 3
_EDGE_SHARE = 0.14
_GAP = 0.6
_GAP_BETWEEN_ROWS = 1.5
_MAX_FRONT_MATTER = 50
_NUMBER = re.compile(r"(\d{1,9})")
_PAGE_NUMBER = re.compile(r"\W*(?:page\W*)?\d{1,5}(?:\W+(?:of\W+)?\d+)?\W*", re.IGNORECASE)


class Margin(NamedTuple):
    """How many lines it takes, and those of them that say something that the pages before have not."""

    depth: int
    news: list[str]


def find_margin(number: int, load: Callable[[int], Page | None], *, at_top: bool) -> Margin:
    margin, news = Margin(0, []), []
    if (page := load(number)) is None:
        return margin
    inward = _list_inward(page, at_top)
    ends = [
        depth for depth in range(1, min(_MAX_LINES + 1, len(inward))) if _stand_apart(*inward[depth - 1 : depth + 1])
    ]
    if inward and _counts_pages(inward[0], number, lambda other: _list_inward(load(other), at_top)):
        margin = Margin(1, [])
    for depth, line in enumerate(inward[: max(ends, default=0)], start=1):
        if not _may_be_margin(line, page):
            break
        # Two pages in a row may well open with the same title, under their running header.
        needed = 1 if depth == 1 or not (load(number - 2) or load(number + 2)) else 2
        nearby = (step for step in (-1, -2, 1, 2) if _recurs(line, _list_inward(load(number + step), at_top), step))
        if len(steps := list(islice(nearby, needed))) < needed:
            break
        earlier = _list_inward(load(number + steps[0]), at_top)
        is_repeat = steps[0] < 0 and _differs_by_page_number(line, earlier, number)
        if not is_repeat and not _PAGE_NUMBER.fullmatch(line.text):
            news.append(line.text)
        if depth in ends:
            margin = Margin(depth, news[:] if at_top else news[::-1])
    return margin


def _counts_pages(line: Line, number: int, list_lines: Callable[[int], Sequence[Line]]) -> bool:
    """A bare page number needs no gap beside it."""
    if not _NUMBER.fullmatch(line.text):
        return False
    return any(str(int(line.text) + step) == other.text for step in (-1, 1) for other in list_lines(number + step)[:1])


def _list_inward(page: Page | None, at_top: bool) -> Sequence[Line]:
    if page is None:
        return []
    return page.lines if at_top else page.lines[::-1]


def _may_be_margin(line: Line, page: Page) -> bool:
    """Large type is a title, even if the next page has the same one."""
    from_edge = min(line.base - page.box.top, page.box.bottom - line.base) / (page.box.bottom - page.box.top)
    is_small = line.height <= 1.25 * median(other.height for other in page.lines)
    return is_small and (from_edge < _EDGE_SHARE or bool(_PAGE_NUMBER.fullmatch(line.text)))


def _stand_apart(*lines: Line) -> bool:
    above, below = sorted(lines, key=lambda line: line.base)
    are_rows = len(above.phrases) > 1 and len(below.phrases) > 1
    return above.gap_to(below) > (_GAP_BETWEEN_ROWS if are_rows else _GAP)


def _recurs(line: Line, others: Sequence[Line], step: int) -> bool:
    own = _NUMBER.split(line.text)
    for other in (_NUMBER.split(other.text) for other in others[:_MAX_LINES]):
        numbers = zip(own[1::2], other[1::2], strict=True)
        if own[::2] == other[::2] and all(int(theirs) - int(ours) in (0, step) for ours, theirs in numbers):
            return True
    return False


def _differs_by_page_number(line: Line, others: Sequence[Line], number: int) -> bool:
    """Invoices, one to a page, also count up, and each one's number must be kept."""
    shared = {digits for other in others[:_MAX_LINES] for digits in _NUMBER.findall(other.text)}
    return all(
        digits in shared or abs(int(digits) - number) <= _MAX_FRONT_MATTER for digits in _NUMBER.findall(line.text)
    )
