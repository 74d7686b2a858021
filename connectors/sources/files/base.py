"""What the brain needs of a place where files live. It only ever reads."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, Protocol

from connectors.folders import Omission


@dataclass(frozen=True, slots=True)
class Stat:
    """`signature` changes whenever the file does."""

    signature: str
    size: int
    modified: datetime


@dataclass(frozen=True, slots=True)
class Probe:
    """What a reachable folder says of itself. A different folder at the same address has a different `identity`."""

    identity: str
    may_be_unmounted: bool
    is_private: bool = False


@dataclass(slots=True)
class Contents:
    """What a walk found, by address.

    `stats` are those that came with the listing. `unlisted` gives the reason for each folder that could not be listed,
    and `omitted` for each file or folder, with no last slash, that is left out on purpose. `exclusions` are the
    ignore patterns that reach inside each archive.
    """

    files: list[str] = field(default_factory=list)
    stats: dict[str, Stat] = field(default_factory=dict)
    unlisted: dict[str, str] = field(default_factory=dict)
    omitted: dict[str, Omission] = field(default_factory=dict)
    exclusions: dict[str, tuple[str, ...]] = field(default_factory=dict)


class Store(Protocol):
    def resolve(self, uri: str) -> str:
        """The one spelling of this address, which ends in a slash if it is a folder."""

    def walk(self, uri: str, exclude: Sequence[str], known: Collection[str], *, omit_private: bool) -> Contents:
        """Every file below a folder. A `known` file that a rule names is reported, even if it is gone."""

    def probe(self, uri: str) -> Probe: ...

    def stat(self, uri: str) -> Stat: ...

    def inode(self, uri: str) -> str | None:
        """`NUMBER:GENERATION`, which a rename keeps. Where no generation is given, a later file may have the same."""

    def open(self, uri: str) -> AbstractContextManager[BinaryIO]: ...
