"""Files on this machine's own or mounted disks."""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

from brain.evidence.stores.base import Denied, Missing, Probe, Stat, Unlisted, Unreachable
from connectors import folders
from connectors.base import Unreadable

SCHEME = "file://"
MOUNT_ERRORS = (errno.ESTALE, errno.ENOTCONN, errno.EIO, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ETIMEDOUT)


def path_of(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix(SCHEME).removeprefix("localhost"))))


class LocalStore:
    def resolve(self, uri: str) -> str:
        path = Path(os.path.realpath(path_of(uri)))
        return path.as_uri().removesuffix("/") + "/" * os.path.isdir(path)  # noqa: PTH112, which never raises

    def walk(self, uri: str, exclude: Sequence[str]) -> Iterator[str | Unlisted]:
        for found in folders.walk(path_of(uri), exclude=exclude):
            yield found.as_uri() if isinstance(found, Path) else Unlisted(found.path.as_uri(), found.reason)

    def probe(self, uri: str) -> Probe:
        path = path_of(uri)
        with _naming_the_cause():
            _refuse_links(path)
            status = path.stat()
            with os.scandir(path) as entries:
                return Probe(f"{status.st_dev}:{status.st_ino}", may_be_unmounted=next(entries, None) is None)

    def stat(self, uri: str) -> Stat:
        with _naming_the_cause():
            status = _status(path_of(uri))
        signature = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        return Stat(signature, status.st_size, datetime.fromtimestamp(int(status.st_mtime), UTC))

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


def _refuse_links(path: Path) -> None:
    """Addresses are resolved when they are registered, so any link on the way has been put there since."""
    if os.path.realpath(path) != str(path):
        raise Denied("its path now leads through a symbolic link, which is not followed")


def _status(path: Path) -> os.stat_result:
    _refuse_links(path)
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
        cause = Unreachable if error.errno in MOUNT_ERRORS else Unreadable
        raise cause(f"the system could not read it: {error.strerror}") from None
