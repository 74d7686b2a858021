"""Addresses are percent-encoded URIs, so that any file name can be stored and compared by prefix."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import quote, unquote

from brain.errors import Invalid
from connectors.catalogue import is_bare_mailbox
from connectors.cleaning import one_line
from connectors.sources.base import Entry
from connectors.sources.errors import Misconfigured
from connectors.sources.files import buckets, local
from connectors.sources.files.base import FileSource, Selection

_listed: ContextVar[Mapping[str, Entry]] = ContextVar("listed")


def find_source(uri: str, selection: Selection | None = None) -> FileSource:
    if uri.startswith(local.SCHEME):
        return local.LocalSource(uri, selection)
    if uri.startswith(buckets.SCHEME):
        return buckets.BucketSource(uri, selection)
    raise Invalid("a source is an absolute path, a file:// URI or an s3:// URI")


def read_stamp(uri: str) -> str:
    """Raises `Unreadable`."""
    listed = _listed.get({}).get(uri)
    return listed.stamp if listed else find_source(uri).read_stamp(uri)


@contextmanager
def trust_listing(entries: Mapping[str, Entry]) -> Iterator[None]:
    """Inside this, a file that has just been listed is not asked for its stamp again."""
    token = _listed.set(entries)
    try:
        yield
    finally:
        _listed.reset(token)


def resolve(address: str) -> str:
    """The one URI for a path or URI as a user wrote it."""
    try:
        uri = Path(address).as_uri() if address.startswith("/") else address
        if uri.startswith(local.SCHEME) and not local.path_of(uri).is_absolute():
            raise Invalid("a file:// URI must hold an absolute path")
        return find_source(uri).resolve()
    except Misconfigured as error:
        raise Invalid(str(error)) from None
    except ValueError:
        raise Invalid("the address holds a character that no path can") from None


def folder_uri(address: str) -> str:
    return resolve(address).removesuffix("/") + "/"


def resolve_moved(address: str) -> str:
    """The URI, with no last slash, of something that has moved away and may have left a link in its place."""
    parent, _, name = address.removesuffix("/").rpartition("/")
    if address.startswith("/"):
        return folder_uri(f"{parent}/") + quote(name, errors="replace")
    return folder_uri(f"{parent}/") + name if address.startswith(local.SCHEME) else resolve(address).removesuffix("/")


def folder_of(uri: str) -> str:
    """The address itself if it is a folder, else the folder that holds it."""
    return uri[: uri.rindex("/") + 1]


def name_of(uri: str) -> str:
    name = unquote(uri.removesuffix("/").rpartition("/")[2])
    return one_line(f"{name}.mbox" if is_bare_mailbox(unquote(uri)) else name, limit=255)
