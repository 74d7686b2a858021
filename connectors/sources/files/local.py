"""Files on this machine's own or mounted disks."""

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

from connectors import folders
from connectors.base import Unreadable
from connectors.catalogue import is_database
from connectors.sources.errors import Denied, Missing, Unreachable
from connectors.sources.files.base import Contents, Probe, Stat
from connectors.sources.files.journals import LOG_SUFFIX

SCHEME = "file://"
MOUNT_ERRORS = (errno.ESTALE, errno.ENOTCONN, errno.EIO, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ETIMEDOUT)
FS_IOC_GETVERSION = 0x80087601


def path_of(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix(SCHEME).removeprefix("localhost"))))


class LocalStore:
    def resolve(self, uri: str) -> str:
        path = Path(os.path.realpath(path_of(uri)))
        return path.as_uri().removesuffix("/") + "/" * os.path.isdir(path)  # noqa: PTH112, which never raises

    def walk(self, uri: str, exclude: Sequence[str], known: Collection[str], *, omit_private: bool) -> Contents:
        contents = Contents()
        for found in folders.walk(path_of(uri), exclude=exclude, omit_private=omit_private, known=map(path_of, known)):
            match found:
                case folders.Skipped(path, reason):
                    contents.unlisted[f"{path.as_uri()}/"] = reason
                case folders.Omitted(path, omission):
                    contents.omitted[path.as_uri()] = omission
                case folders.Archive(path, patterns):
                    contents.files.append(path.as_uri())
                    contents.exclusions[path.as_uri()] = patterns
                case _:
                    contents.files.append(found.as_uri())
        return contents

    def probe(self, uri: str) -> Probe:
        path = path_of(uri)
        with _translate_errors():
            _refuse_links(path)
            status = path.stat()
            with os.scandir(path) as entries:
                is_empty = next(entries, None) is None
        return Probe(f"{status.st_dev}:{status.st_ino}", may_be_unmounted=is_empty, is_private=folders.is_private(path))

    def stat(self, uri: str) -> Stat:
        with _translate_errors():
            status = _stat_regular_file(path_of(uri))
        signature = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        if is_database(uri.rpartition("/")[2]):
            with suppress(Missing):
                signature += f":{self.stat(uri + LOG_SUFFIX).signature}"
        return Stat(signature, status.st_size, datetime.fromtimestamp(int(status.st_mtime), UTC))

    def inode(self, uri: str) -> str | None:
        with suppress(Unreadable), self.open(uri) as stream:
            return f"{os.fstat(stream.fileno()).st_ino}:{_read_generation(stream) or ''}"
        return None

    @contextmanager
    def open(self, uri: str) -> Iterator[BinaryIO]:
        path = path_of(uri)
        with _translate_errors():
            _stat_regular_file(path)
            stream = path.open("rb")
        with stream:
            # Checked again with the file open, so that a link swapped in and out around the first check is caught.
            with _translate_errors():
                if not os.path.samestat(os.fstat(stream.fileno()), _stat_regular_file(path)):
                    raise Denied("the file was replaced while it was being opened")
            yield stream


def _read_generation(stream: BinaryIO) -> int:
    """What tells a file from an earlier one with its inode number, or 0 if the file system does not say."""
    if sys.platform == "linux":
        with suppress(OSError):
            return int.from_bytes(fcntl.ioctl(stream, FS_IOC_GETVERSION, bytes(8)), sys.byteorder)
    return int(getattr(os.fstat(stream.fileno()), "st_birthtime", 0) * 1e6)


def _refuse_links(path: Path) -> None:
    """Addresses are resolved when they are registered, so any link on the way has been put there since."""
    if os.path.realpath(path) != str(path):
        raise Denied("its path now leads through a symbolic link, which is not followed")


def _stat_regular_file(path: Path) -> os.stat_result:
    _refuse_links(path)
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Denied("it is not a regular file")
    return status


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise Missing("there is no such file") from None
    except PermissionError:
        raise Denied("the server's user has no permission to read it") from None
    except OSError as error:
        cause = Unreachable if error.errno in MOUNT_ERRORS else Unreadable
        raise cause(f"the system could not read it: {error.strerror}") from None
