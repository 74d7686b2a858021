"""Turn the bytes of a text file into text."""

import os
import re
from typing import BinaryIO

import charset_normalizer

from connectors.base import Unreadable

MAX_TEXT_BYTES = 20 * 2**20


def decode(data: bytes) -> str:
    best = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None or _is_binary(str(best)):
        raise Unreadable("it is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark")
    return str(best)


def read_text(stream: BinaryIO) -> str:
    """The whole file, for formats that cannot be streamed."""
    if stream.seek(0, os.SEEK_END) > MAX_TEXT_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_TEXT_BYTES // 2**20} MB for a text file; split it")
    stream.seek(0)
    return decode(stream.read())


def _is_binary(text: str) -> bool:
    """Small numbers and padding are valid UTF-8 too. A stray control character is only dirt."""
    sample = text[:4096]
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", sample)) > max(4, len(sample) / 10)
