"""Build small PDFs."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf_writer(*pages):
    """One page for each text."""
    lines = (" ".join(f"<{line.encode('latin-1').hex()}> Tj T*" for line in text.splitlines()) for text in pages)
    return drawn(*(f"BT /F1 9 Tf 11 TL 40 750 Td {shown} ET" for shown in lines))


def text_at(left, base, text, size=10):
    return f"BT /F1 {size} Tf {left} {base} Td <{text.encode('latin-1').hex()}> Tj ET "


def drawn(*pages):
    """One page for each stream of drawing commands."""
    writer = PdfWriter()
    font = _dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for commands in pages:
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        content = DecodedStreamObject()
        content.set_data(commands.encode())
        page.replace_contents(content)
    return writer


def saved(writer):
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()
