"""Make a source's text safe to store, print and derive from."""

import re
from functools import lru_cache

from connectors.secrets import mask
from connectors.text.echoes import without_packs

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_SEPARATOR = re.compile(r"[\r\x0b\x0c\x1c-\x1f\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def clean(text: str) -> str:
    """Drop control characters, lone surrogates and our own packs, then mask secrets.

    The number of newlines stays the same. Clean before splitting: half a secret or half a pack is not recognised.
    """
    return mask(without_packs(printable(text), keep_lines=True)) if text else text


clean_repeated = lru_cache(maxsize=256)(clean)
"""For text that is soon cleaned again. Passage after passage has the same heading, part and headers."""


def printable(text: str) -> str:
    """Controls that stand between words become spaces, so that `\\n` is the only line break left."""
    text = text.replace("\r\n", "\n")
    if text.replace("\n", "").isprintable():
        return text
    return _UNPRINTABLE.sub("", _SEPARATOR.sub(" ", _TERMINAL_CODE.sub("", text)))


def one_line(text: str, limit: int = 200) -> str:
    """Cleaned text that is fit to be a title or a heading."""
    line = " ".join(clean(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
