"""Turn the bytes of a text file into text."""

import charset_normalizer

from connectors.base import Unreadable


def decode(data: bytes) -> str:
    best = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)
