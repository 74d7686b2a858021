"""What folders and buckets have in common, and other sources lack.

A file has no id but its address, which is a percent-encoded URI. So a moved file is listed as a new one, and the brain
has to recognise it by its content and its inode. Nothing tells what has changed, so every listing is a whole one.
"""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import BinaryIO
from urllib.parse import unquote

from connectors.catalogue import is_database
from connectors.sources.base import Config, Content, Entry, LiveSource
from connectors.sources.files.journals import open_database


@dataclass(frozen=True, slots=True)
class Selection:
    """What a listing leaves out. A `known` file that a rule names is reported as omitted, even if it is gone."""

    exclude: Sequence[str] = ()
    omit_private: bool = False
    known: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Probe:
    """What a reachable folder says of itself. A different folder at the same address has a different `identity`."""

    identity: str
    may_be_unmounted: bool
    is_private: bool = False


class FileSource(LiveSource):
    """The folder at `uri` if that ends in a slash, or else the one file."""

    needs_token = False
    lists_readers = False

    def __init__(self, uri: str, selection: Selection | None = None) -> None:
        super().__init__(Config(uri))
        self.uri, self.selection = uri, selection or Selection()

    def check(self) -> None:
        if self.uri.endswith("/"):
            self.probe()
        else:
            self.read_stamp(self.uri)

    def read(self, address: str) -> Content:
        """Nothing is opened until the content is."""
        entry = self.describe(address)
        if is_database(entry.path.rpartition("/")[2]):
            return Content(partial(open_database, self.describe, self._open, address), entry.stamp)
        return Content(partial(self._open, entry), entry.stamp)

    def read_stamp(self, address: str) -> str:
        return self.describe(address).stamp

    def read_inode(self, address: str) -> str | None:
        """`NUMBER:GENERATION`, which a rename keeps. Where no generation is given, a later file may have the same."""
        return None

    @abstractmethod
    def describe(self, address: str) -> Entry:
        """The file as a listing would give it now."""

    @abstractmethod
    def resolve(self) -> str:
        """The one spelling of `uri`, which ends in a slash if it is a folder."""

    @abstractmethod
    def probe(self) -> Probe: ...

    @abstractmethod
    def _open(self, file: Entry) -> AbstractContextManager[BinaryIO]: ...


def make_entry(address: str, stamp: str, size: int, modified: datetime, exclude: tuple[str, ...] = ()) -> Entry:
    path = unquote(address.partition("://")[2])
    return Entry(address, address, path, stamp, modified=modified, size=size, exclude=exclude)
