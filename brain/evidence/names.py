"""What a document's address and title tell: the number that it goes by, and which version of what it is."""

import base64
import hashlib
import re
from pathlib import PurePosixPath
from typing import NamedTuple, Self
from urllib.parse import unquote

from connectors.text.dates import find_date_in_name

_NUMBERED = re.compile(r"(?:(?P<series>[a-z]{2,10})[-_ #]{0,2})?(?P<number>\d{1,6})(?![^\W_]|\.\d)", re.IGNORECASE)
_MARK = re.compile(
    r"""(?<![^\W_])(?:
        (?:v|ver|version|rev|revision)[-_. ]?(?P<number>\d{1,4}(?:[._]\d{1,4})*)
        |(?P<old>old|archived?|backup|bak|previous|obsolete|superseded)
        |(?P<draft>drafts?)
        |(?P<final>final|latest|current)
        |(?P<copy>copy(?:\ of|\ \d+)?)
    )(?![^\W_])
    |\((?P<download>\d{1,2})\)""",
    re.VERBOSE,
)
_ITEM_MARK = re.compile(r"~[a-z2-7]{8}$")
_WORD = re.compile(r"[^\W_]+")


class RecordNumber(NamedTuple):
    """Such as ADR 25. `series` is empty where only the number is written."""

    series: str
    number: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The number that a file's name or a title opens with. A date is not one."""
        found = _NUMBERED.match(text)
        if found is None or find_date_in_name(text[: found.start("number") + len("2025-02-05")]):
            return None
        return cls((found["series"] or "").lower(), int(found["number"]))

    def agrees_with(self, other: Self) -> bool:
        return self.number == other.number and (self.series == other.series or not (self.series and other.series))

    def __str__(self) -> str:
        return f"{self.series.upper()} {self.number}".strip()


def number_of(name: str, title: str) -> RecordNumber | None:
    in_name, in_title = RecordNumber.parse(PurePosixPath(name).stem), RecordNumber.parse(title)
    if in_name and in_title and in_name.agrees_with(in_title):
        return max(in_name, in_title)  # the one that names its series
    return in_name or in_title


def is_referred_to(reference: str, name: str, title: str) -> bool:
    """`reference` is a file's name, or a record's number."""
    if PurePosixPath(reference).suffix:
        return reference.casefold() == name.casefold()
    wanted, own = RecordNumber.parse(reference), number_of(name, title)
    return bool(wanted and own and wanted.agrees_with(own))


class Version(NamedTuple):
    """The marks of a version in an address. Of two versions of one document, the greater is the one to serve."""

    is_kept_current: bool
    is_finished: bool
    number: tuple[int, ...]
    is_final: bool
    is_copy: bool

    @classmethod
    def of(cls, uri: str) -> Self:
        marks = {found.lastgroup: found[str(found.lastgroup)] for found in _MARK.finditer("/".join(_split(uri)))}
        return cls(
            is_kept_current="old" not in marks,
            is_finished="draft" not in marks,
            number=tuple(map(int, re.findall(r"\d+", marks.get("number", "")))),
            is_final="final" in marks,
            is_copy=bool(marks.keys() & {"copy", "download"}),
        )


def mark_item(item_id: str) -> str:
    """What ends the stem of an item's name in its address, since a service may give several items one path."""
    return "~" + base64.b32encode(hashlib.sha256(item_id.encode()).digest()[:5]).decode().lower()


def family_of(uri: str) -> int:
    """The same for addresses that differ only in their suffixes and their marks of a version."""
    steps = (" ".join(_WORD.findall(_MARK.sub(" ", step))) for step in _split(uri))
    return int.from_bytes(hashlib.sha256("/".join(filter(None, steps)).encode()).digest()[:8], signed=True)


def _split(uri: str) -> tuple[str, ...]:
    path = PurePosixPath(unquote(uri).casefold())
    return (*path.parent.parts, _ITEM_MARK.sub("", path.stem))
