"""Turn the bytes of a text file into text."""

import os
from typing import BinaryIO

import charset_normalizer

from connectors.base import Unreadable

MAX_TEXT_BYTES = 20 * 2**20


def decode(data: bytes) -> str:
    best = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)


def read_text(stream: BinaryIO) -> str:
    """The whole file, for formats that cannot be streamed."""
    if stream.seek(0, os.SEEK_END) > MAX_TEXT_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_TEXT_BYTES // 2**20} MB for a text file; split it")
    stream.seek(0)
    return decode(stream.read())
