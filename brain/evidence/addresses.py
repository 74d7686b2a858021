"""Addresses are percent-encoded URIs, so that any file name can be stored and compared by prefix."""

from pathlib import Path
from urllib.parse import unquote

from brain.errors import Invalid
from brain.evidence.stores import local
from brain.evidence.stores.base import Store
from connectors.cleaning import one_line


def store_for(uri: str) -> Store:
    if uri.startswith(local.SCHEME):
        return local.LocalStore()
    raise Invalid("a source is an absolute path or a file:// URI")


def resolve(address: str) -> str:
    """The one URI for a path or URI as a user wrote it."""
    try:
        uri = Path(address).as_uri() if address.startswith("/") else address
        if uri.startswith(local.SCHEME) and not local.path_of(uri).is_absolute():
            raise Invalid("a file:// URI must hold an absolute path")
        return store_for(uri).resolve(uri)
    except ValueError:
        raise Invalid("the address holds a character that no path can") from None


def folder_uri(address: str) -> str:
    return resolve(address).removesuffix("/") + "/"


def folder_of(uri: str) -> str:
    """The address itself if it is a folder, else the folder that holds it."""
    return uri[: uri.rindex("/") + 1]


def name_of(uri: str) -> str:
    return one_line(unquote(uri.removesuffix("/").rpartition("/")[2]), limit=255)
