"""An anchor finds a citation's words again after an edit has moved them. It is their length and their digest.

White space is left out, so the words are found even if they were wrapped anew, or now fall into other passages.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from pydantic import StringConstraints

Anchor = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]{0,6}-[0-9a-f]{12}$")]
Stretch = tuple[int, int, int]
"""The index of a text, and a slice of it."""

# A quote starts at a word, or after a mark such as a full stop.
_TOKEN = re.compile(r"\w+|\S")


def write_anchor(texts: Iterable[str]) -> str:
    squeezed = "".join("".join(texts).split())
    return f"{len(squeezed)}-{hashlib.sha256(squeezed.encode()).hexdigest()[:12]}"


def find_anchored(anchor: str, texts: Sequence[str]) -> Iterator[list[Stretch]]:
    """Each place where the words stand, as a stretch of every text that they run through."""
    length, _, digest = anchor.partition("-")
    tokens = [(index, token) for index, text in enumerate(texts) for token in _TOKEN.finditer(text)]
    squeezed = "".join(token[0] for _, token in tokens)
    start = 0
    for number, (_, token) in enumerate(tokens):
        if hashlib.sha256(squeezed[start : start + int(length)].encode()).hexdigest().startswith(digest):
            yield _cover(tokens[number:], int(length))
        start += len(token[0])


def _cover(tokens: Iterable[tuple[int, re.Match[str]]], length: int) -> list[Stretch]:
    stretches: dict[int, Stretch] = {}
    for index, token in tokens:
        if length <= 0:
            break
        start = stretches[index][1] if index in stretches else token.start()
        stretches[index] = index, start, token.end()
        length -= len(token[0])
    return list(stretches.values())
