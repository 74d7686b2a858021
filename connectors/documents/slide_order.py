"""The order in which a person reads the shapes of a slide. The file lists them from back to front.

Shapes that stand in columns are read column by column, unless the first column is narrow, and so labels the rows.
Where a wide shape runs across the columns, the slide is first cut into bands above and below it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

_OVERLAP_ALLOWED = 0.1
_LABEL_WIDTH = 0.6


class Placed(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    shape: Any


def order_shapes(shapes: Sequence[Placed]) -> list[Placed]:
    columns, rows = _cut(shapes, across=True), _cut(shapes, across=False)
    if len(columns) > 1:
        groups = rows if len(rows) > 1 and _are_labels(columns, rows) else columns
    else:
        groups = _join_bands(rows)
    if len(groups) < 2:
        return sorted(shapes, key=lambda shape: (shape.top, shape.left))
    return [shape for group in groups for shape in order_shapes(group)]


def _cut(shapes: Sequence[Placed], *, across: bool) -> list[list[Placed]]:
    """Groups that clear strips part. Boxes are often drawn a little larger than their text."""
    extents = [(shape.left, shape.width) if across else (shape.top, shape.height) for shape in shapes]
    groups: list[list[Placed]] = []
    reach = float("-inf")
    for (start, size), shape in sorted(zip(extents, shapes, strict=True), key=lambda pair: pair[0]):
        if start + _OVERLAP_ALLOWED * size > reach:
            groups.append([])
        groups[-1].append(shape)
        reach = max(reach, start + (1 - _OVERLAP_ALLOWED) * size)
    return groups


def _are_labels(columns: list[list[Placed]], rows: list[list[Placed]]) -> bool:
    first, second = (max(shape.width for shape in column) for column in columns[:2])
    return len(columns[0]) == len(rows) and first < _LABEL_WIDTH * second


def _join_bands(rows: list[list[Placed]]) -> list[list[Placed]]:
    bands: list[list[Placed]] = []
    for row in rows:
        if bands and len(bands[-1]) > 1 and len(_cut([*bands[-1], *row], across=True)) > 1:
            bands[-1] = [*bands[-1], *row]
        else:
            bands.append(row)
    return bands
