"""What a source is, whether a folder, a bucket or a service, and what it gives. It only ever reads.

A sync calls `list_entries` with the cursor that the last one returned. It reads each entry whose `stamp` is new, and
retires each known item that the listing says `is_gone`. Apart from that, and more often, `read_permissions` says who
may read them. To quote an item, the brain calls `read` again, or `read_stamp` to learn that what it has still stands.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO
from typing import BinaryIO, ClassVar, Self

from connectors.folders import Omission
from connectors.locators import Locator, Span
from connectors.sources.errors import Misconfigured
from connectors.sources.permissions import Permissions


@dataclass(frozen=True, slots=True)
class Config:
    """With a `token` and no `user`, the token is sent as a bearer. With both, they are sent as Basic.

    `url` is the base of the service's API. `only` narrows it to some of what `LiveSource.narrowed_by` names.
    """

    url: str | None = None
    token: str | None = field(default=None, repr=False)
    user: str | None = None
    only: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """One item, as a listing gives it. Its path, title and author are the service's text, and are not yet cleaned."""

    id: str
    """Unique in the source, and the same after a move or a rename."""
    address: str
    """What the source needs to find the item again. It is opaque and unique, and a move may change it."""
    path: str
    """For people, with `/` between its steps. It need not be unique. Its suffix picks the connector that reads it."""
    stamp: str
    """Changes whenever the item's bytes do."""
    url: str | None = None
    """Its page on the web, which is always `http` or `https`."""
    title: str | None = None
    author: str | None = None
    created: datetime | None = None
    modified: datetime | None = None
    size: int = 0
    """In bytes, where the listing tells."""
    kind: str | None = None
    """The artifact type to read it as, where the suffix does not settle that."""
    exclude: tuple[str, ...] = ()
    """The ignore patterns that reach the files inside it, if it is an archive."""

    def __post_init__(self) -> None:
        if self.url and not self.url.startswith(("https://", "http://")):
            object.__setattr__(self, "url", None)


@dataclass(slots=True)
class Listing:
    """The entries that may have changed since the cursor, by id. Others may be among them, with their old stamps.

    `is_complete` says that the service knew who was asking, and that every item is in `entries` unless its address
    starts with one of `partial` or `failures`. The first are the channels, projects and such that were asked only for
    changes, and the second gives the reason for each that could not be listed. `omitted` gives the reason for each file
    or folder, with no last slash, that is left out on purpose. `problems` are for the admin. Store `cursor` in the
    transaction that stores the entries.
    """

    entries: dict[str, Entry] = field(default_factory=dict)
    cursor: str | None = None
    deleted: set[str] = field(default_factory=set)
    is_complete: bool = False
    partial: tuple[str, ...] = ()
    failures: dict[str, str] = field(default_factory=dict)
    omitted: dict[str, Omission] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        self.entries[entry.id] = entry

    def is_gone(self, item_id: str, address: str) -> bool:
        """Whether the source no longer has an item that an earlier listing gave."""
        if item_id in self.entries:
            return False
        return item_id in self.deleted or (self.is_complete and not address.startswith((*self.partial, *self.failures)))

    def find_omission(self, address: str) -> Omission | None:
        """Why the item, or a folder above it, is left out."""
        while address and address not in self.omitted:
            address = address.rpartition("/")[0]
        return self.omitted.get(address)


@dataclass(frozen=True, slots=True)
class Content:
    """An item in the format that its path names. An item that has not changed gives the same bytes.

    `data` is the bytes, or a function that opens them as a seekable stream, of which a reader may need only a part.
    `anchors` are for `link_to`, so keep them with the revision. They hold ids, and none of the item's text.
    """

    data: bytes | Callable[[], AbstractContextManager[BinaryIO]] = field(repr=False)
    stamp: str
    anchors: tuple[str, ...] = ()

    def open(self) -> AbstractContextManager[BinaryIO]:
        return self.data() if callable(self.data) else BytesIO(self.data)

    def load(self) -> bytes:
        with self.open() as stream:
            return stream.read()


class LiveSource(ABC):
    """One folder, bucket or connection to a service. Register a service under the `company_brain.sources` entry point.

    Making one calls nothing. Use it in a `with` block for one sync, batch of reads or request, since it may remember
    what it has been told until it is closed. Threads may share it to `read` and to `read_stamp`.

    With `seconds`, all its calls end within that time from now, or raise `Unreachable`, and none waits for a rate limit
    beyond it. Without, it is patient, as suits the background. Every failure is one of those in `errors`.
    """

    default_url: ClassVar[str | None] = None
    narrowed_by: ClassVar[str]
    """What `Config.only` names, in the plural, such as `channels`."""
    needs_token: ClassVar[bool] = True
    lists_readers: ClassVar[bool] = True
    """False if the service has no readers to list, so that its items follow their space alone."""
    stamp_seconds: ClassVar[int] = 60
    """How long a stamp may be trusted before it is read again."""
    thorough_seconds: ClassVar[int] = 3600
    """How often a listing in the background should be `thorough`."""

    def __init__(self, config: Config, *, seconds: float | None = None) -> None:
        url = config.url or self.default_url
        if not url:
            raise Misconfigured("this kind of source has no default address; give one with --url")
        self.config = config
        self.url = url.rstrip("/")
        self.deadline = None if seconds is None else time.monotonic() + seconds

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop connections, and anything that was kept of the items."""
        return

    @abstractmethod
    def check(self) -> None:
        """Raise unless the URL, the credentials and the narrowing are good. It takes a few calls."""

    @abstractmethod
    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """What has changed since `cursor`, or everything if there is none. A cursor holds for one `Config.only`.

        Most services report no deletions, and Slack no edits. A `thorough` listing finds those too, at the cost of
        calls that grow with the items. A sync that a person asks for should be thorough.
        """

    @abstractmethod
    def read(self, address: str) -> Content: ...

    def read_stamp(self, address: str) -> str:
        """The item's stamp now. Override this where it costs less than the item."""
        return self.read(address).stamp

    def read_permissions(self, addresses: Collection[str]) -> Permissions:
        """Who may read these items now. If it raises, nothing has been confirmed.

        An item that is gone, or whose permission is refused or not understood, has `Readers.unknown`.
        """
        raise NotImplementedError("this source lists no readers")

    @classmethod
    def link_to(cls, url: str, locator: Locator, anchors: Sequence[str] = ()) -> str:
        """The link to a place in the item whose own link is `url`. It makes no call.

        By default there is an anchor for each line or message, such as `#comment-7`, which is added to `url`.
        """
        number = Span.parse(locator).first
        if number > len(anchors):
            return url
        return url + (anchors[number - 1].replace("?", "&", 1) if "?" in url else anchors[number - 1])
