"""What a page draws besides text: the rules of its tables, strokes through its words, and pictures."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from ctypes import byref, c_float
from itertools import repeat
from math import inf
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from connectors.documents.pdf.calls import unchecked
from connectors.documents.pdf.geometry import Box, Frame

_THIN = 2.6
_MAX_NESTING = 8


_TEXT = raw.FPDF_PAGEOBJ_TEXT
_get_object, _get_type = unchecked(raw.FPDFPage_GetObject), unchecked(raw.FPDFPageObj_GetType)
_get_bounds = unchecked(raw.FPDFPageObj_GetBounds)


class Drawings:
    """`strokes` are thin and level. The rules of a table are those, and also the edges of boxes and of shading."""

    def __init__(self, page: pdfium.PdfPage, frame: Frame) -> None:
        self.strokes: list[Box] = []
        self.picture_area = 0.0
        self._level: list[tuple[float, float, float]] = []
        self._upright: list[tuple[float, float, float]] = []
        objects = map(_get_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page)))
        for kind, bounds in _find_bounds(objects, ()):
            left, top, right, bottom = frame.place(*bounds)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.picture_area += (right - left) * (bottom - top)
            elif bottom - top <= _THIN < right - left:
                self.strokes.append(Box(left, top, right, bottom))
                self._level.append(((top + bottom) / 2, left, right))
            elif right - left <= _THIN < bottom - top:
                self._upright.append(((left + right) / 2, top, bottom))
            elif right - left > _THIN:
                self._level += [(top, left, right), (bottom, left, right)]
                self._upright += [(left, top, bottom), (right, top, bottom)]
        self._level.sort()
        self._upright.sort()

    def has_level_rule(self, top: float, bottom: float, *, at: float) -> bool:
        return any(left <= at <= right for _, left, right in _between(self._level, top, bottom))

    def has_upright_rule(self, left: float, right: float, *, at: float) -> bool:
        return any(top <= at <= bottom for _, top, bottom in _between(self._upright, left, right))

    def find_sides(self, left: float, right: float, *, at: float) -> tuple[float, float] | None:
        """The nearest upright rules before `left` and after `right`."""
        before = reversed(_between(self._upright, -inf, left))
        after = _between(self._upright, right, inf)
        sides = [
            next((place for place, top, bottom in rules if top <= at <= bottom), None) for rules in (before, after)
        ]
        return None if sides[0] is None or sides[1] is None else (sides[0], sides[1])

    def find_underline(self, top: float, bottom: float, *, at: float) -> tuple[float, float] | None:
        """The ends of the stroke at this place, which may be drawn in pieces."""
        joined: list[tuple[float, float]] = []
        for stroke in sorted(stroke for stroke in self.strokes if top <= stroke.top <= bottom):
            if joined and stroke.left <= joined[-1][1] + 1:
                joined[-1] = joined[-1][0], max(joined[-1][1], stroke.right)
            else:
                joined.append((stroke.left, stroke.right))
        return next(((left, right) for left, right in joined if left <= at <= right), None)


def _between(rules: list[tuple[float, float, float]], low: float, high: float) -> list[tuple[float, float, float]]:
    return rules[bisect_left(rules, (low,)) : bisect_right(rules, (high,))]


def _find_bounds(objects: Iterator[Any], matrices: Sequence[Any]) -> Iterator[tuple[int, tuple[float, ...]]]:
    """Of paths and pictures. pypdfium2's own walk wraps each object, and some files have one for every letter."""
    edges = c_float(), c_float(), c_float(), c_float()
    addresses = [byref(edge) for edge in edges]
    for found in objects:
        if (kind := _get_type(found)) == _TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM and len(matrices) < _MAX_NESTING:
            raw.FPDFPageObj_GetMatrix(found, matrix := raw.FS_MATRIX())
            inner = [raw.FPDFFormObj_GetObject(found, index) for index in range(raw.FPDFFormObj_CountObjects(found))]
            yield from _find_bounds(iter(inner), [pdfium.PdfMatrix.from_raw(matrix), *matrices])
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE) and _get_bounds(found, *addresses):
            bounds = edges[0].value, edges[1].value, edges[2].value, edges[3].value
            for outer in matrices:
                bounds = outer.on_rect(*bounds)
            yield kind, bounds
