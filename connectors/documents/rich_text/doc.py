"""`.doc`, which names whatever Word opens: its own old format, RTF, HTML, or the MIME that Confluence exports."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from connectors import registry
from connectors.base import Connector, Item, Note, Source, Unreadable, cite_by_name
from connectors.conversations.mail.mime import is_cut_short, parse_message, read_part
from connectors.documents.rich_text import rtf
from connectors.documents.rich_text.html import read_html
from connectors.inline import note_unread
from connectors.office import COMPOUND_FILE

_SUFFIXES = {rtf.SIGNATURE: ".rtf", b"PK": ".docx", b"<": ".html"}


class DocConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        data = rtf.read_bytes(source)
        opening = data[:100].lstrip(b"\xef\xbb\xbf \r\n")
        suffix = next((suffix for signature, suffix in _SUFFIXES.items() if opening.startswith(signature)), None)
        if suffix:
            yield from registry.read_uncut(replace(source, name=source.name + suffix, stream=BytesIO(data)))
        elif data.startswith(COMPOUND_FILE):
            yield cite_by_name(source)
            yield Note("it is in Word's old format, so only its name is searchable; save it again as .docx")
        else:
            yield from _read_mime(source, data)


def _read_mime(source: Source, data: bytes) -> Iterator[Item]:
    message = parse_message(data)
    parts = [part for part in message.walk() if not part.is_multipart()]
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise Unreadable("it is neither a Word document nor a page that Confluence exported")
    yield from read_html(source, read_part(page))
    if len(parts) > 1:
        yield from note_unread(["pictures or embedded objects"])
    if is_cut_short(message):
        yield Note("the document is cut short")
