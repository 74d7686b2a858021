"""What the sources that call an HTTP API share: their client, and how far each kind of failure reaches."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from typing import BinaryIO, ClassVar, TypeVar

from connectors.base import Unreadable
from connectors.catalogue import format_for
from connectors.sources.base import Config, Listing, LiveSource
from connectors.sources.client import Client, Json, ServerFault
from connectors.sources.errors import BadCredentials, Denied, Misconfigured, Missing, Unreachable
from connectors.sources.permissions import Readers

GONE = Readers.unknown("the service no longer shows it to the token")
MAX_STEP_CHARS = 150

Names = Callable[[Json], Iterable[str]]
T = TypeVar("T")


class Service(LiveSource):
    client_class: ClassVar[type[Client]] = Client
    api_paths: ClassVar[tuple[str, ...]] = ()
    """If the service has several APIs below one address, a URL may end in any of these."""

    def __init__(self, config: Config, *, seconds: float | None = None) -> None:
        super().__init__(config, seconds=seconds)
        if not config.token:
            raise BadCredentials("this kind of source needs a token")
        for path in self.api_paths:
            self.url = self.url.removesuffix(path)
        self.client = self.client_class(self.url, config, self.deadline)

    def close(self) -> None:
        self.client.close()

    def narrow(self, found: Iterable[Json], list_names: Names, followed: Iterable[str] = ()) -> list[Json]:
        """Those that `Config.only` names, in any case, or all if it names none.

        `followed` are the ids of those that it named before. Without them, a rename would erase their items.
        """
        if not self.config.only:
            return list(found)
        wanted = {name.casefold() for name in (*self.config.only, *followed)}
        return [one for one in found if not wanted.isdisjoint(map(str.casefold, list_names(one)))]

    def require_narrowing(self, found: Iterable[Json], list_names: Names) -> None:
        known = {name.casefold() for one in found for name in list_names(one)}
        if absent := [name for name in self.config.only if name.casefold() not in known]:
            raise Misconfigured(f"the token sees no such {self.narrowed_by}: {', '.join(absent)}")


@contextmanager
def expect_shapes() -> Iterator[None]:
    """A reply that lacks a field, or has one of another type, is the fault of the service and not a crash."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise Unreadable(f"the service's reply is not understood ({type(error).__name__})") from None


@contextmanager
def fail_as_whole() -> Iterator[None]:
    """For calls that every such service answers, so that their failure is never taken for that of an item."""
    try:
        with expect_shapes():
            yield
    except Unreachable:
        raise
    except Denied:
        raise BadCredentials("the service refuses the token; check that it is current and has the scopes") from None
    except Missing:
        raise Misconfigured("the service is not at this URL; give the base of its API") from None
    except Unreadable as error:
        raise Unreachable(str(error)) from None


@contextmanager
def contain_failure(report: Callable[[str], None], subject: str) -> Iterator[None]:
    """A failure of one channel, group or item is reported, and stops nothing else. One of the service is raised."""
    try:
        with expect_shapes():
            yield
    except Unreadable as error:
        if isinstance(error, Unreachable) and not isinstance(error, ServerFault):
            raise
        report(f"{subject}: {error}")


@contextmanager
def keep_on_failure(listing: Listing, prefix: str, subject: str) -> Iterator[None]:
    """If this fails, nothing whose address starts with `prefix` is taken for deleted."""
    with contain_failure(partial(listing.failures.__setitem__, prefix), subject):
        yield


def try_readers(read: Callable[..., Readers], subject: str, *arguments: object) -> Readers:
    """What `read` gives, or nobody if it fails."""
    problems: list[str] = []
    with contain_failure(problems.append, subject):
        return read(*arguments)
    return Readers.unknown(problems[0])


def remember(read: Callable[[str], T]) -> Callable[[str], T]:
    """A cache that keeps failures too. A refused role or ancestor would otherwise be asked for again for every item."""
    outcomes: dict[str, T | Unreadable] = {}

    def recall(key: str) -> T:
        if key not in outcomes:
            try:
                outcomes[key] = read(key)
            except Unreadable as error:
                outcomes[key] = error
        if isinstance(outcome := outcomes[key], Unreadable):
            raise outcome.with_traceback(None)
        return outcome

    return recall


def group_addresses(addresses: Collection[str]) -> dict[str, list[str]]:
    """By their first step, which names the channel, project or such."""
    groups: dict[str, list[str]] = {}
    for address in addresses:
        groups.setdefault(address.partition("/")[0], []).append(address)
    return groups


def make_stamp(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def defer(download: Callable[..., bytes], *arguments: object) -> Callable[[], BinaryIO]:
    """For the `data` of a file's content, so that to learn its stamp downloads nothing."""
    return lambda: BytesIO(download(*arguments))


def is_worth_reading(name: str, media_type: str | None) -> bool:
    """Whether an attachment is in a supported format. Pictures are mostly screenshots, and each would need OCR."""
    return format_for(name, None) is not None and not (media_type or "").startswith("image/")


def make_file_path(*steps: str) -> str:
    """The last step is a file's name, which keeps its suffix however long it is."""
    stem, dot, ending = steps[-1].rpartition(".")
    return make_path(*steps[:-1], stem or ending, suffix=dot + ending if dot else "")


def make_path(*steps: str, suffix: str = "") -> str:
    """Each name is one step, whatever it holds."""
    names = (" ".join(step.replace("/", "-").split())[:MAX_STEP_CHARS].lstrip(".") or "untitled" for step in steps)
    return "/".join(names) + suffix
