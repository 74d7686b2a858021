"""Write what anydoc has parsed as HTML."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from io import BytesIO
from typing import Literal

import anydoc

from connectors import registry
from connectors.base import Item, Source, Unreadable
from connectors.documents.rich_text import ASIDE
from connectors.inline import is_page_number, note_unread, spell_number, write_checkbox

_TAG = re.compile(r"<[^>]*>")
_NUMBER_FORMS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


def read_document(source: Source, original: bytes, rewritten: bytes, syntax: Literal["odt", "rtf"]) -> Iterator[Item]:
    """The file is `rewritten` as this package describes. Only the `original` tells which cells are bold."""
    try:
        document = anydoc.to_document(rewritten, syntax)
        has_tables = any(block.table for block in document.blocks)
        bold = set(_list_bold_cells(anydoc.to_document(original, syntax).blocks)) if has_tables else set()
    except anydoc.EncryptedError:
        raise Unreadable("the document needs a password") from None
    except anydoc.ResourceLimitError:
        raise Unreadable("the document is too large or too deeply nested") from None
    except anydoc.ConvertError:
        raise Unreadable("the document is damaged or cut short") from None
    yield from read_html(source, _Writer(document, bold).write(document.blocks))
    if document.assets:
        yield from note_unread(["pictures or embedded objects"])


def read_html(source: Source, html: str) -> Iterator[Item]:
    page = Source("page.html", BytesIO(html.encode("utf-8-sig", "replace")), source.include_hidden)
    return registry.read_uncut(page)


def _list_bold_cells(blocks: Sequence[anydoc.Block]) -> Iterator[str]:
    slots = (slot for block in blocks if block.table for row in block.table.grid for slot in row)
    for cell in (slot.cell for slot in slots if slot.cell):
        if _list_words(cell) and all(inline.style and inline.style.bold for inline in _list_words(cell)):
            yield _join_text(cell)


def _list_words(cell: anydoc.Cell) -> list[anydoc.Inline]:
    return [inline for block in cell.blocks for inline in block.content or [] if (inline.text or "").strip()]


def _join_text(cell: anydoc.Cell) -> str:
    return "".join(word for inline in _list_words(cell) for word in (inline.text or "").split())


class _Writer:
    def __init__(self, document: anydoc.Document, bold_cells: set[str]) -> None:
        self._bold_cells = bold_cells
        self._notes = {note.id: note for note in document.notes}
        self._footnotes = 0
        self._pending: list[str] = []
        self._margins: dict[str, None] = {}

    def write(self, blocks: Sequence[anydoc.Block]) -> str:
        """Each note follows the paragraph, list or table that refers to it. Headers and footers come last."""
        written = []
        for block in blocks:
            written += [self._block(block), *self._pending]
            self._pending.clear()
        return "".join([*written, *self._margins])

    def _blocks(self, blocks: Sequence[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: anydoc.Block, label: str = "") -> str:
        if block.list:
            return "".join(self._items(block.list))
        if block.table:
            return self._table(block.table)
        if block.content is not None:
            tag = f"h{block.level}" if block.kind == "heading" else "p"
            return f"<{tag}>{escape(label)}{self._inlines(block.content)}</{tag}>"
        return f"<pre>{escape(block.text)}</pre>" if block.text else self._blocks(block.blocks or [])

    def _labelled(self, label: str, blocks: Sequence[anydoc.Block]) -> str:
        return self._block(blocks[0], label) + self._blocks(blocks[1:]) if blocks else ""

    def _items(self, items: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(items.items, start=items.start):
            if items.marker == "bullet":
                yield f"<ul><li>{self._blocks(item.blocks)}</li></ul>"
            else:
                label = item.marker_label or f"{spell_number(number, _NUMBER_FORMS.get(items.marker))}."
                if item.blocks and item.blocks[0].kind == "heading":
                    yield self._labelled(f"{label} ", item.blocks)
                else:
                    yield f'<ul><li data-label="{escape(label)}">{self._blocks(item.blocks)}</li></ul>'

    def _table(self, table: anydoc.Table) -> str:
        rows = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        if table.kind == "layout":
            return "".join(self._blocks(cell.blocks) for row in rows for cell in row)
        written = []
        for number, row in enumerate(rows):
            written.append("<tr>")
            bold = [_join_text(cell) in self._bold_cells for cell in row]
            is_header = number < table.header_rows and not any(bold)  # anydoc takes a form's first row for one too
            for cell, is_bold in zip(row, bold, strict=True):
                tag = "th" if is_header or is_bold else "td"
                written.append(f"<{tag} colspan={cell.col_span} rowspan={cell.row_span}>{self._blocks(cell.blocks)}")
        return f"<table>{''.join(written)}</table>"

    def _inlines(self, inlines: Sequence[anydoc.Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link" if inline.target and inline.target.kind != "anchor":
                return f'<a href="{escape(inline.target.value)}">{self._inlines(inline.content or [])}</a>'
            case "link":
                return self._inlines(inline.content or [])
            case "note_ref":
                return self._note(inline.note_id or "")
            case "line_break":
                return "<br>"
            case "checkbox":
                return f"{write_checkbox(bool(inline.checked))} "
        text, style = escape(inline.text or ""), inline.style
        if style and style.strike:
            text = f"<s>{text}</s>"
        if style and style.italic:
            text = f"<sup>{text}</sup>"
        return f"<span hidden>{text}</span>" if style and style.bold else text

    def _note(self, note_id: str) -> str:
        if (note := self._notes.pop(note_id, None)) is None:
            return ""
        opening = "".join(inline.text or "" for block in note.blocks[:1] for inline in block.content or [])
        if ASIDE in opening:
            aside = self._blocks(note.blocks).replace(ASIDE, "")
            if opening.startswith(f"{ASIDE}Comment"):
                self._pending.append(f"<div role=comment>{aside}</div>")
            elif not is_page_number(_TAG.sub("", aside).partition(":")[2]):
                self._margins[aside] = None
            return ""
        self._footnotes += 1
        mark = f"[^{self._footnotes}]"
        self._pending.append(self._labelled(f"{mark}: ", note.blocks))
        return mark
