"""Files on this machine's own or mounted disks."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

from brain.evidence.stores.base import Denied, Missing, Unlisted
from connectors import folders
from connectors.base import Unreadable

SCHEME = "file://"


def path_of(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix(SCHEME).removeprefix("localhost"))))


class LocalStore:
    def resolve(self, uri: str) -> str:
        path = Path(os.path.realpath(path_of(uri)))
        return path.as_uri().removesuffix("/") + "/" * os.path.isdir(path)  # noqa: PTH112, which never raises

    def walk(self, uri: str, exclude: Sequence[str]) -> Iterator[str | Unlisted]:
        for found in folders.walk(path_of(uri), exclude=exclude):
            yield found.as_uri() if isinstance(found, Path) else Unlisted(found.path.as_uri(), found.reason)

    def signature(self, uri: str) -> str:
        with _naming_the_cause():
            status = _status(path_of(uri))
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"

    def modified(self, uri: str) -> datetime:
        with _naming_the_cause():
            return datetime.fromtimestamp(int(_status(path_of(uri)).st_mtime), UTC)

    @contextmanager
    def open(self, uri: str) -> Iterator[BinaryIO]:
        path = path_of(uri)
        with _naming_the_cause():
            _status(path)
            stream = path.open("rb")
        with stream:
            # Checked again with the file open, so that a link swapped in and out around the first check is caught.
            with _naming_the_cause():
                if not os.path.samestat(os.fstat(stream.fileno()), _status(path)):
                    raise Denied("the file was replaced while it was being opened")
            yield stream


def _status(path: Path) -> os.stat_result:
    """Addresses are resolved when they are registered, so any link on the way has been put there since."""
    if os.path.realpath(path) != str(path):
        raise Denied("its path now leads through a symbolic link, which is not followed")
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Denied("it is not a regular file")
    return status


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise Missing("there is no such file") from None
    except PermissionError:
        raise Denied("the server's user has no permission to read it") from None
    except OSError as error:
        raise Unreadable(f"the system could not read it: {error.strerror}") from None
