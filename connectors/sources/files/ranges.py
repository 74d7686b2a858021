"""A seekable stream over anything that can give a range of its bytes."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, BinaryIO

from connectors.base import Unreadable

BLOCK = 1 << 20
LARGEST_COPY = 4 << 30
TOO_LARGE = f"a snapshot may be at most {LARGEST_COPY >> 30} GiB"


class _BlockReader(io.RawIOBase):
    def __init__(self, size: int, fetch: Callable[[int], bytes]) -> None:
        self._size, self._fetch, self._position = size, lru_cache(maxsize=4)(fetch), 0
        self.failure: Unreadable | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._size)[whence]) < 0:
            raise OSError("a seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if (wanted := min(len(buffer), self._size - self._position)) <= 0:
            return 0
        number, start = divmod(self._position, BLOCK)
        try:
            data = self._fetch(number)[start : start + wanted]
        except Unreadable as error:
            self.failure = error
            raise
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def open_blocks(size: int, fetch: Callable[[int], bytes]) -> Iterator[BinaryIO]:
    """`fetch` gives a block by its number. If it fails, that is the cause, whatever a parser makes of it."""
    blocks = _BlockReader(size, fetch)
    try:
        with io.BufferedReader(blocks, 1 << 16) as stream:
            yield stream
    finally:
        if blocks.failure:
            raise blocks.failure


@contextmanager
def first_bytes(stream: BinaryIO, size: int) -> Iterator[BinaryIO]:
    """The file as it was at this size, however it grows meanwhile."""

    def fetch(number: int) -> bytes:
        stream.seek(number * BLOCK)
        return stream.read(BLOCK)

    with open_blocks(size, fetch) as bounded:
        yield bounded
