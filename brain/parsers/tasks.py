"""What runs inside a parser process: `python -m brain.parsers.tasks FD BYTES`.

It takes a request from the socket, answers with lists of results and then None, or with an `Unreadable`, and repeats.
"""

import hashlib
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection
from typing import TypeVar

from brain.addresses import find_source, name_of
from brain.garbage import collect_seldom
from connectors import registry
from connectors.base import CannotResume, Item, Passage, Place, Source, Unreadable
from connectors.catalogue import is_database
from connectors.conversations.logs.spills import attribute_spill
from connectors.locators import Span
from connectors.sources.base import Content
from connectors.sources.files.ranges import BLOCK, first_bytes

BATCH = 200
WHOLE_FILE = {"files": [1, 1]}

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Origin:
    """A file, and how to read it. `size` hides what has been appended since.

    The parser reads it from its source, unless its `content` is given. That of a snapshot is, and so is that of an item
    of a connected service, so that a parser holds no token and never waits for the service.
    """

    uri: str
    read_as: str | None = None
    include_hidden: bool = False
    content: Content | None = None
    size: int | None = None
    encoding: str | None = None
    exclude: tuple[str, ...] = ()

    @property
    def is_supported(self) -> bool:
        return registry.kind_of(name_of(self.uri), self.read_as) is not None

    @contextmanager
    def open(self) -> Iterator[Source]:
        content = self.content or find_source(self.uri).read(self.uri)
        with ExitStack() as stack:
            stream = stack.enter_context(content.open())
            if self.size is not None and not is_database(name_of(self.uri)):
                stream = stack.enter_context(first_bytes(stream, self.size))
            yield Source(name_of(self.uri), stream, self.include_hidden, self.encoding, self.exclude)


def measure(origin: Origin, head: int = 0) -> Iterator[tuple[bytes, int, bytes]]:
    """The file's digest, its size, and the digest of its first `head` bytes."""
    digest = hashlib.sha256()
    with origin.open() as source:
        while block := source.stream.read(min(BLOCK, head - source.stream.tell())):
            digest.update(block)
        head_digest = digest.digest()
        while block := source.stream.read(BLOCK):
            digest.update(block)
        yield digest.digest(), source.stream.tell(), head_digest


def read(origin: Origin) -> Iterator[Item]:
    with origin.open() as source:
        items = registry.read(source, origin.read_as) if origin.is_supported else [_name_as_passage(source)]
        yield from attribute_spill(origin.uri, items)


def read_from(origin: Origin, place: Place) -> Iterator[Item]:
    with origin.open() as source:
        yield from registry.read_from(source, place, origin.read_as)


def reread(origin: Origin, places: Sequence[Place], spare: int = 0) -> Iterator[Passage]:
    """The passages at these places, and up to `spare` others that the format had to read for them."""
    wanted = {Span.parse(place.locator) for place in places}
    with origin.open() as source:
        found = registry.reread(source, places, origin.read_as) if origin.is_supported else [_name_as_passage(source)]
        for passage in attribute_spill(origin.uri, found):
            if Span.parse(passage.locator) in wanted or (spare := spare - 1) >= 0:
                yield passage


def read_revision(task: Callable[[Origin], Iterator[T]], origin: Origin, revision: bytes) -> Iterator[T]:
    """What `task` gives, if the file has this digest. An error may follow the results, which are then void."""
    _require_revision(origin, revision)
    yield from task(origin)
    _require_revision(origin, revision)


def _require_revision(origin: Origin, revision: bytes) -> None:
    [(digest, _, _)] = measure(origin)
    if digest != revision:
        raise Unreadable("it has changed since it was last read")


def _name_as_passage(source: Source) -> Passage:
    """A file that no connector reads can still be found and cited."""
    return Passage(WHOLE_FILE, source.name)


def _answer(connection: Connection, task: Callable[..., Iterator[object]], arguments: tuple[object, ...]) -> None:
    try:
        results = task(*arguments)
        while batch := list(islice(results, BATCH)):
            connection.send(batch)
        connection.send(None)
    except (Unreadable, CannotResume) as error:
        connection.send(error)


def _serve(descriptor: int, memory: int) -> None:
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the source's text
    with Connection(descriptor) as connection, suppress(EOFError, ConnectionError):
        while True:
            _answer(connection, *connection.recv())


if __name__ == "__main__":
    collect_seldom()
    _serve(int(sys.argv[1]), int(sys.argv[2]))
