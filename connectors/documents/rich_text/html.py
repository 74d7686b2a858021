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
from connectors.inline import note_unread, spell_number, write_checkbox

_TAG = re.compile(r"<[^>]*>")
_NUMBER_FORMS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


def read_document(source: Source, data: bytes, syntax: Literal["odt", "rtf"]) -> Iterator[Item]:
    """`data` has been rewritten as this package describes."""
    try:
        document = anydoc.to_document(data, syntax)
    except anydoc.EncryptedError:
        raise Unreadable("the document needs a password") from None
    except anydoc.ResourceLimitError:
        raise Unreadable("the document is too large or too deeply nested") from None
    except anydoc.ConvertError:
        raise Unreadable("the document is damaged or cut short") from None
    yield from read_html(source, _Writer(document).write(document.blocks))
    if document.assets:
        yield from note_unread(["pictures or embedded objects"])


def read_html(source: Source, html: str) -> Iterator[Item]:
    page = Source("page.html", BytesIO(html.encode("utf-8-sig", "replace")), source.include_hidden)
    return registry.read_uncut(page)


class _Writer:
    def __init__(self, document: anydoc.Document) -> None:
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
                yield self._labelled(f"{label} ", item.blocks)

    def _table(self, table: anydoc.Table) -> str:
        rows = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        if table.kind == "layout":
            return "".join(self._blocks(cell.blocks) for row in rows for cell in row)
        written = []
        for number, row in enumerate(rows):
            tag = "th" if number < table.header_rows else "td"
            cells = (
                f"<{tag} colspan={cell.col_span} rowspan={cell.row_span}>{self._blocks(cell.blocks)}" for cell in row
            )
            written += ["<tr>", *cells]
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
                self._pending.append(aside)
            elif _TAG.sub("", aside).partition(":")[2].strip():
                self._margins[aside] = None
            return ""
        self._footnotes += 1
        mark = f"[^{self._footnotes}]"
        self._pending.append(self._labelled(f"{mark}: ", note.blocks))
        return mark
