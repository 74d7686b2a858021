"""What lies over a page: links, comments, marks that strike text out, and the fields of a form."""

from collections.abc import Iterator
from ctypes import create_string_buffer
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from connectors.documents.pdf.calls import read_string
from connectors.documents.pdf.geometry import Box, Frame, Word
from connectors.inline import write_checkbox, write_comment

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_ON_TEXT = (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY, raw.FPDF_ANNOT_STRIKEOUT)
_UNREAD = {raw.FPDF_ANNOT_FILEATTACHMENT: "attached files", raw.FPDF_ANNOT_INK: "ink", raw.FPDF_ANNOT_STAMP: "stamps"}
_FIELD_TEXT_HEIGHT = 11


class Annotations:
    def __init__(self, page: pdfium.PdfPage, frame: Frame) -> None:
        self.strokes: list[Box] = []
        self.unread: set[str] = set()
        self._page, self._frame = page, frame
        self._links: list[tuple[Box, str]] = []
        self._fields: list[tuple[Box, str]] = []
        self._comments: list[tuple[str, str, list[Box]]] = []
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            if annotation and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                self._read(annotation)
            raw.FPDFPage_CloseAnnot(annotation)

    @property
    def picks_words(self) -> bool:
        return bool(self._links or self._comments or self._fields)

    def write_comments(self, words: list[Word]) -> Iterator[str]:
        for author, text, boxes in self._comments:
            anchor = [word.text for word in words if not word.is_struck and any(map(word.lies_in, boxes))]
            yield write_comment(author, text, " ".join(anchor))

    def link(self, words: list[Word]) -> None:
        for box, target in self._links:
            for word in words:
                if box.top <= word.base and word.lies_in(box):
                    word.link = target

    def fill_in(self, words: list[Word]) -> list[Word]:
        """Each field's value becomes a word on the line of the nearest label, as if it were printed there."""
        filled = [(float(number), word) for number, word in enumerate(words)]
        for box, text in self._fields:
            height = max(1, min(box.bottom - box.top, _FIELD_TEXT_HEIGHT))
            band = box._replace(bottom=min(box.bottom, box.top + 3 * height))
            base = (band.top + band.bottom) / 2 + 0.3 * height
            value = Word(text, -1, box.left + 1, min(box.right, box.left + len(text) * height / 2), base, height)
            beside = [(number, word) for number, word in enumerate(words) if band.top <= word.middle <= band.bottom]
            order = float(len(words))
            if beside:
                order, label = min(beside, key=lambda pair: max(box.left - pair[1].right, pair[1].left - box.right))
                value.base, value.height = label.base, label.height
                order += 0.1 if label.left < box.left else -0.1
            filled.append((order, value))
        return [word for _, word in sorted(filled, key=lambda pair: pair[0])] if self._fields else words

    def _read(self, annotation: Any) -> None:
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            if target := self._read_target(annotation):
                self._links += [(box, target) for box in self._find_boxes(annotation)]
        elif kind == raw.FPDF_ANNOT_WIDGET:
            if value := self._read_field(annotation):
                self._fields.append((self._find_boxes(annotation)[0], value))
        elif kind != raw.FPDF_ANNOT_POPUP:
            boxes = self._find_boxes(annotation) if kind in _ON_TEXT else []
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                self.strokes += boxes
            if text := read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"):
                self._comments.append((read_string(raw.FPDFAnnot_GetStringValue, annotation, b"T"), text, boxes))
            if kind in _UNREAD:
                self.unread.add(_UNREAD[kind])

    def _read_target(self, annotation: Any) -> str:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        if not action or not (size := raw.FPDFAction_GetURIPath(self._page.pdf, action, None, 0)):
            return ""
        raw.FPDFAction_GetURIPath(self._page.pdf, action, buffer := create_string_buffer(size), size)
        return buffer.value.decode(errors="replace")

    def _read_field(self, widget: Any) -> str:
        if not (form := self._page.formenv):
            return read_string(raw.FPDFAnnot_GetStringValue, widget, b"V")
        kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
        if kind in _BOXES:
            return write_checkbox(read_string(raw.FPDFAnnot_GetStringValue, widget, b"AS") not in ("", "Off"))
        if kind not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
            return ""
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = [number for number in options if raw.FPDFAnnot_IsOptionSelected(form, widget, number)]
        labels = [read_string(raw.FPDFAnnot_GetOptionLabel, form, widget, number) for number in chosen]
        return ", ".join(labels) or read_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)

    def _find_boxes(self, annotation: Any) -> list[Box]:
        """One for each line that it covers."""
        corners = []
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
            corners.append(([quad.x1, quad.x2, quad.x3, quad.x4], [quad.y1, quad.y2, quad.y3, quad.y4]))
        raw.FPDFAnnot_GetRect(annotation, whole := raw.FS_RECTF())
        corners = corners or [([whole.left, whole.right], [whole.top, whole.bottom])]
        return [Box(*self._frame.place(min(xs), min(ys), max(xs), max(ys))) for xs, ys in corners]
