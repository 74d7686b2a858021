"""Addresses are percent-encoded URIs, so that any file name can be stored and compared by prefix."""

from pathlib import Path
from urllib.parse import quote, unquote

from brain.errors import Invalid
from connectors.catalogue import is_bare_mailbox
from connectors.cleaning import one_line
from connectors.sources.errors import Misconfigured
from connectors.sources.files import buckets, local
from connectors.sources.files.base import Store


def find_source(uri: str) -> Store:
    if uri.startswith(local.SCHEME):
        return local.LocalStore()
    if uri.startswith(buckets.SCHEME):
        return buckets.BucketStore()
    raise Invalid("a source is an absolute path, a file:// URI or an s3:// URI")


def resolve(address: str) -> str:
    """The one URI for a path or URI as a user wrote it."""
    try:
        uri = Path(address).as_uri() if address.startswith("/") else address
        if uri.startswith(local.SCHEME) and not local.path_of(uri).is_absolute():
            raise Invalid("a file:// URI must hold an absolute path")
        return find_source(uri).resolve(uri)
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
