"""The RTF in which Outlook keeps a message's text, even text that arrived as HTML (MS-OXRTFEX).

Such HTML has its tags in `htmltag` groups, and its text outside the stretches that `htmlrtf` marks.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

from connectors import registry
from connectors.base import Source
from connectors.conversations.mail.message import Body

_HEAD_BYTES = 200
_TOKEN = re.compile(rb"\\([a-z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_FONT = re.compile(rb"\\f(\d+)[^;{}]{0,60}\\fcharset(\d+)")
_NOT_TEXT = (b"fonttbl", b"colortbl", b"stylesheet", b"pntext")
_SPECIALS = {b"par": b"\n", b"line": b"\n", b"tab": b"\t", b"~": b" ", b"_": b"-", b"-": b""}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_CODE_PAGES |= {186: 1257, 204: 1251, 222: 874, 238: 1250}


class _State(NamedTuple):
    is_skipped: bool = False
    is_rtf_only: bool = False
    font: bytes = b""


def read_rtf_body(rtf: bytes) -> Body | None:
    """None if it only wraps plain text."""
    if b"\\fromtext" in rtf[:_HEAD_BYTES]:
        return None
    if b"\\fromhtml1" not in rtf[:_HEAD_BYTES]:
        return Body("\n".join(block.text for block in registry.read_blocks(Source("body.rtf", BytesIO(rtf)))))
    stated = re.search(rb"\\ansicpg(\d+)", rtf)
    usual = int(stated[1]) if stated else 1252
    code_pages = {font: _CODE_PAGES.get(int(charset), usual) for font, charset in _FONT.findall(rtf)}
    runs = groupby(_extract_html(rtf), key=lambda piece: code_pages.get(piece[0], usual))
    return Body("".join(b"".join(data for _, data in run).decode(f"cp{page}") for page, run in runs), is_html=True)


def _extract_html(rtf: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Its pieces, each after the font that tells its code page."""
    state, outer, has_fallback = _State(), [], False
    for word, value, byte, symbol, brace, text in _TOKEN.findall(rtf):
        if brace == b"{":
            outer.append(state)
        elif brace:
            state = outer.pop() if outer else state
        elif symbol == b"*" or word in (*_NOT_TEXT, b"htmltag"):
            state = state._replace(is_skipped=word != b"htmltag")
        elif word == b"htmlrtf":
            state = state._replace(is_rtf_only=value != b"0")
        elif word == b"f":
            state = state._replace(font=value)
        elif not (state.is_skipped or state.is_rtf_only):
            data = bytes.fromhex(byte.decode()) or text or _SPECIALS.get(word or symbol, symbol)
            # A Unicode character is followed by a stand-in for older programs.
            yield state.font, b"&#%d;" % (int(value or 0) % 2**16) if word == b"u" else data[has_fallback:]
            has_fallback = word == b"u"
