"""Rich Text Format."""

import re
from collections.abc import Iterator

from connectors.base import Connector, Item, Note, Source, Unreadable
from connectors.documents.rich_text import ASIDE
from connectors.documents.rich_text.html import read_document

MAX_BYTES = 128 * 2**20
SIGNATURE = b"{\\rtf"

_TOKEN = re.compile(rb"\{\\\*\\atnauthor ([^{}]*)\}|(?:\\\*\s*)?\\([a-zA-Z]+)(-?\d{1,10})? ?|\\.|[{}]", re.DOTALL)
_NEW_MEANINGS = {b"super": b"i", b"up": b"i", b"v": b"b", b"deleted": b"strike"}
_MARGIN = re.compile(rb"(header|footer)[lrf]?")
_ASIDE = rb"\footnote{\uc0\u%d }" % (ord(ASIDE) - 2**16)


class RtfConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        data = read_bytes(source).lstrip(b"\xef\xbb\xbf \r\n")
        if not data.startswith(SIGNATURE):
            raise Unreadable("it is not RTF")
        rewritten, is_whole = _rewrite(data)
        yield from read_document(source, data, rewritten, "rtf")
        if not is_whole:
            yield Note("the document is cut short")


def read_bytes(source: Source) -> bytes:
    source.stream.seek(0)
    data = source.stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Unreadable(f"the document is larger than {MAX_BYTES >> 20} MB")
    return data


def _rewrite(data: bytes) -> tuple[bytes, bool]:
    """The document in anydoc's terms, and whether all its groups are closed."""
    pieces, position, depth, author = [], 0, 0, b""
    while token := _TOKEN.search(data, position):
        pieces.append(data[position : token.start()])
        position = token.end()
        depth += (token[0] == b"{") - (token[0] == b"}")
        author = token[1] or author
        if token[2] == b"bin":  # so many raw bytes follow
            position += max(int(token[3] or 0), 0)
            pieces.append(data[token.start() : position])
        else:
            pieces.append(_translate(token[2] or b"", token[3], author) or token[0])
    return b"".join([*pieces, data[position:]]), depth <= 0


def _translate(word: bytes, value: bytes | None, author: bytes) -> bytes | None:
    if word in _NEW_MEANINGS:
        return b"\\%s%s " % (_NEW_MEANINGS[word], b"0" * (value == b"0"))
    if word in (b"nosupersub", b"sub"):
        return b"\\i0 "
    if word in (b"b", b"i"):
        return b"\\outl0 "  # a control word that does nothing, and still ends the one before it
    if word == b"annotation":
        return _ASIDE + (b"Comment by %s: " % author if author else b"Comment: ")
    if margin := _MARGIN.fullmatch(word):
        return _ASIDE + b"Page %s: " % margin[1]
    return None
