"""What the brain needs of a place where files live. It only ever reads."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, Protocol

from connectors.base import Unreadable


class Missing(Unreadable):
    """The file is not there."""


class Denied(Unreadable):
    """The file is there, and may not be read."""


class Unreachable(Unreadable):
    """The place that holds the file does not answer, so nothing is known of the file."""


@dataclass(frozen=True, slots=True)
class Stat:
    """`signature` changes whenever the file does."""

    signature: str
    size: int
    modified: datetime


@dataclass(frozen=True, slots=True)
class Probe:
    """A folder that answers. Another in its place has another `identity`."""

    identity: str
    may_be_unmounted: bool


@dataclass(frozen=True, slots=True)
class Unlisted:
    """A folder whose files could not be listed."""

    uri: str
    reason: str


class Store(Protocol):
    def resolve(self, uri: str) -> str:
        """The one spelling of this address, which ends in a slash if it is a folder."""

    def walk(self, uri: str, exclude: Sequence[str]) -> Iterator[str | Unlisted]:
        """The address of every file below a folder."""

    def probe(self, uri: str) -> Probe: ...

    def stat(self, uri: str) -> Stat: ...

    def open(self, uri: str) -> AbstractContextManager[BinaryIO]: ...
