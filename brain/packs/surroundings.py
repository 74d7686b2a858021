"""What an excerpt may not be quoted without, because it would then say something else.

- An item of a list needs the items that it is nested in, and the sentence that leads into the list. A row needs the
  header of its table, and the sentence that leads into that.
- A sentence that ends with a colon needs the start of what it announces.
- A sentence that was cut at the end of a page or passage needs its other half.
- A sentence that points back, as with "This" or "However", needs the one before it.
- Any sentence needs the exceptions that follow it in its paragraph or open the next, and a denial straight after it.

The first three go by structure, and hold in any language. The last two go by English grammar words.
"""

import re
from collections.abc import Iterator, Sequence

from brain.evidence.excerpts import ROWS, Excerpt
from connectors.blocks import Kind

ANNOUNCED_CHARS = 400

_ENDED = re.compile(r"[.!?\u3002\uff01\uff1f\u061f]\W*$")
_POINTS_BACK = re.compile(
    r"\W*(?:this|that|these|those|it|they|he|she|such|but|however|otherwise|instead)\b", re.IGNORECASE
)
_EXCEPTS = re.compile(
    r"^\W*but\b|\b(?:unless|except\w*|exempt\w*|however|only (?:if|when)|(?:not|n.t) apply)\b", re.IGNORECASE
)
_DENIES = re.compile(r"\b(?:not|no|never|cannot|only)\b|n['\u2019]t\b", re.IGNORECASE)


def find_surroundings(excerpts: Sequence[Excerpt], index: int) -> list[int]:
    """The positions of the excerpt and of all that it needs, in order."""
    needed = {index, *find_introductions(excerpts, index), *_find_announced(excerpts, index)}
    needed.update(_find_exceptions(excerpts, index))
    own = excerpts[index]
    points_back = not own.opens_paragraph and _POINTS_BACK.match(own.text)
    if index > 0 and (points_back or _is_cut_between(excerpts[index - 1], own)):
        needed.add(index - 1)
    if index + 1 < len(excerpts) and _is_cut_between(own, excerpts[index + 1]):
        needed.add(index + 1)
    return sorted(needed)


def continues_from_before(excerpts: Sequence[Excerpt], index: int) -> bool:
    """Whether the excerpt's sentence, list or table may have begun in an earlier passage."""
    outermost = excerpts[min(find_introductions(excerpts, index), default=index)]
    if outermost.kind in ROWS:
        return outermost.kind is Kind.DATA_ROW and "lines" in outermost.quote.passage.locator
    return outermost.kind is Kind.LIST_ITEM or (index == 0 and outermost.text[0].islower())


def goes_on(last: Excerpt) -> bool:
    """Whether a passage's last excerpt may go on in the next passage."""
    return last.kind not in (*ROWS, Kind.CODE) and not _ENDED.search(last.text)


def _is_cut_between(before: Excerpt, after: Excerpt) -> bool:
    return before.quote is not after.quote and after.kind in (Kind.PARAGRAPH, Kind.MESSAGE) and goes_on(before)


def find_introductions(excerpts: Sequence[Excerpt], index: int) -> Iterator[int]:
    """What the excerpt stands under, nearest first."""
    inner = excerpts[index]
    for position in reversed(range(index)):
        earlier = excerpts[position]
        if inner.kind in (Kind.DATA_ROW, Kind.CAPTION):
            if earlier.kind not in (Kind.DATA_ROW, Kind.CAPTION):
                yield position
                inner = earlier
        elif _nesting(earlier) < _nesting(inner):
            yield position
            inner = earlier


def _nesting(excerpt: Excerpt) -> tuple[int, bool]:
    return excerpt.depth, excerpt.kind in (Kind.LIST_ITEM, Kind.CODE, *ROWS)


def _find_announced(excerpts: Sequence[Excerpt], index: int) -> Iterator[int]:
    announcing, length = excerpts[index], 0
    if not announcing.text.rstrip("*_").endswith((":", "\uff1a")):
        return
    for position in range(index + 1, len(excerpts)):
        length += len(excerpts[position].text)
        is_under_it = _nesting(excerpts[position]) > _nesting(announcing)
        if position > index + 1 and (length > ANNOUNCED_CHARS or not is_under_it):
            return
        yield position


def _find_exceptions(excerpts: Sequence[Excerpt], index: int) -> Iterator[int]:
    own = excerpts[index]
    for position in range(index + 1, len(excerpts)):
        later = excerpts[position]
        is_sibling = later.opens_paragraph and later.kind is not Kind.PARAGRAPH and _nesting(later) <= _nesting(own)
        if is_sibling:
            continue
        is_next = position == index + 1 and (not later.opens_paragraph or _nesting(later) > _nesting(own))
        if _EXCEPTS.search(later.text) or (is_next and _DENIES.search(later.text)):
            yield position
        if later.opens_paragraph and _nesting(later) <= _nesting(own):
            return
