"""Put a page's columns in reading order.

A gutter is a strip that a run of lines leaves clear, just before the place where several long phrases start. A table
has such strips too, so the run is read as columns only if

1. the file draws one side and then the other, and they are not labels and values on shared baselines; or
2. the file draws line by line, both sides are prose that wraps, and no rule runs across the gutter.

The longest such run is cut, and each of the parts is searched again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from connectors.documents.pdf.drawings import Drawings
from connectors.documents.pdf.geometry import Line, Phrase, group_lines

_LONG_PHRASE = 5  # in heights of its text
_MAX_GUTTERS = 8
_MIN_LINES_BESIDE_A_TABLE = 8
_BREAK = 1.2


def split_columns(lines: Sequence[Line], drawings: Drawings) -> list[Sequence[Line]]:
    """Stretches of lines that are each read from top to bottom, in order."""
    found = [(run, gutter) for gutter in _find_gutters(lines) for run in _find_runs(lines, gutter, drawings)]
    if not found:
        return [lines] if lines else []
    run, gutter = max(found, key=lambda pair: (len(pair[0]), -pair[1]))
    left, right = _part(lines[run.start : run.stop], gutter)
    parts = [lines[: run.start], group_lines(left), group_lines(right), lines[run.stop :]]
    return [stretch for part in parts for stretch in split_columns(part, drawings)]


def _find_gutters(lines: Sequence[Line]) -> list[float]:
    edge = min((line.left for line in lines), default=0)
    starts = defaultdict(list)
    for phrase in (phrase for line in lines for phrase in line.phrases):
        if min(phrase.right - phrase.left, phrase.left - edge) > _LONG_PHRASE * phrase.height:
            starts[round(phrase.left / 3)].append(phrase.left)
    shared = sorted((lefts for lefts in starts.values() if len(lefts) > 1), key=len, reverse=True)
    return [min(lefts) - 2 for lefts in shared[:_MAX_GUTTERS]]


def _find_runs(lines: Sequence[Line], gutter: float, drawings: Drawings) -> Iterator[range]:
    def is_clear(index: int) -> bool:
        return not any(phrase.left < gutter < phrase.right for phrase in lines[index].phrases)

    for clear, group in groupby(range(len(lines)), key=is_clear):
        if not clear or len(indexes := list(group)) < 2:
            continue
        run = _without_sequel(lines, range(indexes[0], indexes[-1] + 1), gutter)
        if _are_columns(lines[run.start : run.stop], gutter, drawings):
            yield run
            continue
        breaks = [index for index in run[1:] if lines[index - 1].gap_to(lines[index]) > _BREAK]
        for start, stop in pairwise([run.start, *breaks, run.stop] if breaks else []):
            if stop - start >= _MIN_LINES_BESIDE_A_TABLE and _are_columns(lines[start:stop], gutter, drawings):
                yield range(start, stop)


def _without_sequel(lines: Sequence[Line], run: range, gutter: float) -> range:
    """Short lines below both columns, such as the next heading, are not the end of the first column."""
    with_right = [index for index in run if lines[index].right > gutter]
    for index in range(with_right[-1] + 1, run.stop) if with_right else ():
        is_later = lines[index].phrases[0].order > lines[with_right[-1]].phrases[-1].order
        if is_later and lines[index - 1].gap_to(lines[index]) > _BREAK / 2:
            return range(run.start, index)
    return run


def _part(lines: Sequence[Line], gutter: float) -> tuple[list[Phrase], list[Phrase]]:
    phrases = [phrase for line in lines for phrase in line.phrases]
    return [phrase for phrase in phrases if phrase.left < gutter], [
        phrase for phrase in phrases if phrase.left >= gutter
    ]


def _are_columns(lines: Sequence[Line], gutter: float, drawings: Drawings) -> bool:
    left, right = _part(lines, gutter)
    if len(left) < 2 or len(right) < 2 or _is_in_grid(lines, gutter, drawings):
        return False
    drawn = [phrase.left < gutter for phrase in sorted([*left, *right], key=lambda phrase: phrase.order)]
    turns = sum(first != second for first, second in pairwise(drawn))
    sides = group_lines(left), group_lines(right)
    fewer = min(map(len, sides))
    if turns <= max(1, fewer // 4):
        shared = sum(line.left < gutter < line.right for line in lines)
        are_labels = 2 * sum(line.text.endswith(":") for line in sides[0]) > len(sides[0])
        return shared < 0.8 * fewer or (any(map(_is_prose, sides)) and not are_labels and not _are_figures(sides[1]))
    is_ruled = drawings.has_level_rule(lines[0].base, lines[-1].base - lines[-1].height, at=gutter - 1)
    return turns > fewer and all(map(_is_prose, sides)) and not is_ruled


def _is_in_grid(lines: Sequence[Line], gutter: float, drawings: Drawings) -> bool:
    first, last = lines[0], lines[-1]
    is_parted = drawings.has_upright_rule(gutter - 2 * first.height, gutter + 2, at=last.base)
    return is_parted and drawings.has_level_rule(first.base, last.base + 6 * last.height, at=gutter - first.height / 2)


def _is_prose(lines: Sequence[Line]) -> bool:
    wraps = sum(_wraps(above, below) for above, below in pairwise(lines))
    return wraps > 0 and 3 * wraps >= len(lines) - 1


def _wraps(above: Line, below: Line) -> bool:
    """Holds for a script without capitals too."""
    last, opening = above.phrases[-1], below.text[0]
    is_long = last.right - last.left > _LONG_PHRASE * last.height and (" " in last.text or not last.text.isascii())
    return is_long and opening.isalpha() and not opening.isupper() and above.gap_to(below) < 1


def _are_figures(lines: Sequence[Line]) -> bool:
    return 2 * sum(not any(map(str.isalpha, line.text)) for line in lines) > len(lines)
