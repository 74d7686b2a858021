"""A SQLite database that is in use, whose latest changes are in a write-ahead log beside it.

SQLite would create and lock files in the user's folder even to read it. So the log is applied to a copy in memory, as
https://sqlite.org/fileformat2.html#the_write_ahead_log describes.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from io import BytesIO
from typing import BinaryIO

from connectors.base import Unreadable
from connectors.sources.base import Entry
from connectors.sources.errors import Missing

LOG_SUFFIX = "-wal"
MAX_BYTES = 2**30
NOT_COPIED = "it also holds OpenCode's credentials, so no copy is made of it; `opencode export` saves one session"

_HEADER = struct.Struct(">IIII8s2I")
_FRAME = struct.Struct(">II8s2I")
_BYTE_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}
_ATTEMPTS = 3
_TOO_LARGE = f"the database is larger than {MAX_BYTES >> 20:,} MB; export the sessions that you need"


def open_database(
    describe: Callable[[str], Entry], open_file: Callable[[Entry], AbstractContextManager[BinaryIO]], uri: str
) -> BytesIO:
    """As of its last commit. While a log keeps its header, it holds every page that was copied to the database."""

    def read_file(address: str, size: int = -1) -> bytes:
        if (file := describe(address)).size > MAX_BYTES:
            raise Unreadable(_TOO_LARGE)
        with open_file(file) as stream:
            return stream.read(size)

    def read_log(size: int = -1) -> bytes:
        with suppress(Missing):
            return read_file(uri + LOG_SUFFIX, size)
        return b""

    for _ in range(_ATTEMPTS):
        header = read_log(_HEADER.size)
        image = BytesIO(read_file(uri))
        log = read_log()
        if log[: _HEADER.size] == header:
            _apply_log(log, image)
            image.seek(0)
            return image
    raise Unreadable("the database kept changing while it was read; sync again")


def _apply_log(log: bytes, image: BytesIO) -> None:
    pending = {}
    for number, pages_after_commit, page in _list_frames(log):
        pending[number] = page
        if max(number, pages_after_commit) * len(page) > MAX_BYTES:
            raise Unreadable(_TOO_LARGE)
        if pages_after_commit:
            for written, content in pending.items():
                image.seek((written - 1) * len(page))
                image.write(content)
            image.truncate(pages_after_commit * len(page))
            pending.clear()


def _list_frames(log: bytes) -> Iterator[tuple[int, int, bytes]]:
    """They end at one that is half written, or left over from an earlier use of the file."""
    if len(log) < _HEADER.size:
        return
    magic, _, page_size, _, salt, first, second = _HEADER.unpack_from(log)
    if magic not in _BYTE_ORDERS or page_size % 512:
        return
    for start in range(_HEADER.size, len(log) - _FRAME.size - page_size + 1, _FRAME.size + page_size):
        number, pages_after_commit, own_salt, *checksum = _FRAME.unpack_from(log, start)
        page = log[start + _FRAME.size : start + _FRAME.size + page_size]
        for even, odd in struct.iter_unpack(f"{_BYTE_ORDERS[magic]}2I", log[start : start + 8] + page):
            first = (first + even + second) & 0xFFFFFFFF
            second = (second + odd + first) & 0xFFFFFFFF
        if own_salt != salt or checksum != [first, second] or not number:
            return
        yield number, pages_after_commit, page
