"""Turn the bytes of a text file into text."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

import chardet
import webencodings

from connectors.base import Note, Source, Unreadable

MAX_TEXT_BYTES = 20 * 2**20
MAX_TABLE_BYTES = 256 * 2**20

_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)
# A pound sign or a few accented names fit several code pages about as well, and the Western one is the most common.
_PRIORS = {"cp1252": 1.5}
_DECLARED = re.compile(rb"""<meta\s[^<>]{0,200}charset ?= ?["']?([\w-]+)""", re.IGNORECASE)
_HEAD_BYTES = 4096
_NOT_TEXT = "it is not text in UTF-8, a Windows code page, or UTF-16 with a byte order mark; see `--encoding`"


def detect_encoding(data: bytes) -> str | None:
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=("ascii", *_UNICODE, *_CODE_PAGES),
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"] or "", 1))
    return best["encoding"]


def decode(data: bytes, encoding: str | None = None) -> str:
    try:
        text = data.decode(encoding or detect_encoding(data) or "utf-8")
    except UnicodeError:
        raise Unreadable(f"it is not text in {encoding}" if encoding else _NOT_TEXT) from None
    if _is_binary(text):
        raise Unreadable(_NOT_TEXT)
    return text.removeprefix("\ufeff")


def read_text(stream: BinaryIO) -> str:
    """The whole file, for formats that cannot be streamed."""
    if stream.seek(0, os.SEEK_END) > MAX_TEXT_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_TEXT_BYTES // 2**20} MB for a text file; split it")
    stream.seek(0)
    return decode(stream.read())


def transcode(source: Source, limit: int) -> tuple[Source, list[Note]]:
    """The file in Unicode, whatever its code page, and a note if that was a guess.

    Past `limit` bytes it is left as it is, for its reader to stream or to refuse.
    """
    is_large = source.stream.seek(0, os.SEEK_END) > limit
    source.stream.seek(0)
    if is_large:
        return source, []
    data = source.stream.read()
    source.stream.seek(0)
    detected = detect_encoding(data)
    stated = source.encoding or _find_declared(source.name, data)
    encoding = stated or detected
    if detected in _UNICODE or encoding in (None, "ascii"):  # a folder that was given an encoding may hold UTF-8 too
        return source, []
    # With a byte order mark, nothing that the text says of its own encoding is believed.
    unicode = replace(source, stream=BytesIO(decode(data, encoding).encode("utf-8-sig")))
    guess = Note(f"the code page {encoding} was assumed; if letters look wrong, register it with `--encoding`")
    return unicode, [] if stated else [guess]


def _find_declared(name: str, data: bytes) -> str | None:
    """The encoding that a web page names, if it is known and fits."""
    found = _DECLARED.search(data, 0, _HEAD_BYTES) if name.lower().endswith((".html", ".htm", ".xhtml")) else None
    if found and (encoding := webencodings.lookup(found[1].decode())) and not encoding.name.startswith("utf-16"):
        with suppress(UnicodeError, LookupError):
            data.decode(encoding.codec_info.name)
            return str(encoding.codec_info.name)
    return None


def _is_binary(text: str) -> bool:
    """Small numbers and padding are valid UTF-8 too. A stray control character is only dirt."""
    sample = text[:4096]
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", sample)) > max(4, len(sample) / 10)
