"""Cut the long lists of a workbook's XML, its rows and its strings, into batches that can be parsed or passed over.

Unpacking and searching bytes is a hundred times quicker than parsing them.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

BATCH_BYTES = 2**15


def find_opening(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"<(?:[\w.-]+:)?%b[\s/>]" % name.encode())


def cut_batches(chunks: Iterable[bytes], opening: re.Pattern[bytes]) -> Iterator[bytes]:
    """First all that comes before the list, and then stretches that each start with one of its elements."""
    pending: list[bytes] = []
    least = 0
    for chunk in chunks:
        start = 0
        while found := opening.search(chunk, start + least):
            yield b"".join([*pending, chunk[start : found.start()]])
            pending, start, least = [], found.start(), BATCH_BYTES
        pending.append(chunk[start:])
    yield b"".join(pending)


def parse_batches(batches: Iterable[bytes]) -> Iterator[Element]:
    """Each element as it ends. The batches need not be all, nor reach the end."""
    parser: Any = XMLPullParser()
    for batch in batches:
        parser.feed(batch)
        for _, element in parser.read_events():
            yield element
