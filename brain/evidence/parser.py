"""What runs inside a parser process: `python -m brain.evidence.parser FD BYTES`.

It takes a request from the socket, answers with lists of results and then None, or with an `Unreadable`, and repeats.
"""

import hashlib
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection

from brain.evidence.addresses import name_of, store_for
from connectors import registry
from connectors.base import Item, Passage, Place, Source, Unreadable
from connectors.locators import Span

BATCH = 200
WHOLE_FILE = {"files": [1, 1]}


@dataclass(frozen=True, slots=True)
class Origin:
    """A file, and how to read it."""

    uri: str
    read_as: str | None = None
    include_hidden: bool = False

    @property
    def is_supported(self) -> bool:
        return registry.kind_of(name_of(self.uri), self.read_as) is not None

    @contextmanager
    def open(self) -> Iterator[Source]:
        with store_for(self.uri).open(self.uri) as stream:
            yield Source(name_of(self.uri), stream, self.include_hidden)


def measure(origin: Origin) -> Iterator[tuple[bytes, int]]:
    """The file's digest and size."""
    with origin.open() as source:
        yield hashlib.file_digest(source.stream, "sha256").digest(), source.stream.tell()  # type: ignore[call-overload]


def read(origin: Origin) -> Iterator[Item]:
    with origin.open() as source:
        yield from registry.read(source, origin.read_as) if origin.is_supported else [_by_name(source)]


def reread(origin: Origin, places: Sequence[Place]) -> Iterator[Passage]:
    wanted = {Span.parse(place.locator) for place in places}
    with origin.open() as source:
        found = registry.reread(source, places, origin.read_as) if origin.is_supported else [_by_name(source)]
        yield from (passage for passage in found if Span.parse(passage.locator) in wanted)


def _by_name(source: Source) -> Passage:
    """A file that no connector reads can still be found and cited."""
    return Passage(WHOLE_FILE, source.name)


def _answer(connection: Connection, task: Callable[..., Iterator[object]], arguments: tuple[object, ...]) -> None:
    try:
        results = task(*arguments)
        while batch := list(islice(results, BATCH)):
            connection.send(batch)
        connection.send(None)
    except Unreadable as error:
        connection.send(error)


def _serve(descriptor: int, memory: int) -> None:
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the source's text
    with Connection(descriptor) as connection, suppress(EOFError, ConnectionError):
        while True:
            _answer(connection, *connection.recv())


if __name__ == "__main__":
    _serve(int(sys.argv[1]), int(sys.argv[2]))
