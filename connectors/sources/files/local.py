"""Files on this machine's own or mounted disks."""

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

from connectors import folders
from connectors.base import Unreadable
from connectors.catalogue import is_database
from connectors.sources.base import Entry, Listing
from connectors.sources.errors import Denied, Missing, Unreachable
from connectors.sources.files.base import FileSource, Probe, make_entry
from connectors.sources.files.journals import LOG_SUFFIX

SCHEME = "file://"
MOUNT_ERRORS = (errno.ESTALE, errno.ENOTCONN, errno.EIO, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ETIMEDOUT)
FS_IOC_GETVERSION = 0x80087601


@lru_cache(maxsize=64)  # one read asks for the same path several times
def path_of(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix(SCHEME).removeprefix("localhost"))))


class LocalSource(FileSource):
    def resolve(self) -> str:
        path = Path(os.path.realpath(path_of(self.uri)))
        return path.as_uri().removesuffix("/") + "/" * os.path.isdir(path)  # noqa: PTH112, which never raises

    def probe(self) -> Probe:
        path = path_of(self.uri)
        with _translate_errors():
            _refuse_links(path)
            status = path.stat()
            with os.scandir(path) as entries:
                is_empty = next(entries, None) is None
        return Probe(f"{status.st_dev}:{status.st_ino}", may_be_unmounted=is_empty, is_private=folders.is_private(path))

    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        listing, rules = Listing(is_complete=True), self.selection
        top, known = path_of(self.uri), map(path_of, rules.known)
        for found in folders.walk(top, exclude=rules.exclude, omit_private=rules.omit_private, known=known):
            match found:
                case folders.Skipped(path, reason):
                    listing.failures[f"{path.as_uri()}/"] = reason
                case folders.Omitted(path, omission):
                    listing.omitted[path.as_uri()] = omission
                case folders.Archive(path, patterns):
                    self._add_file(listing, path, patterns)
                case _:
                    self._add_file(listing, found)
        return listing

    def describe(self, address: str) -> Entry:
        with _translate_errors():
            return self._make_entry(address, _stat_regular_file(path_of(address)))

    def read_stamp(self, address: str) -> str:
        """It makes no entry, since it is asked of every file that is quoted or may have changed."""
        with _translate_errors():
            return self._make_stamp(address, _stat_regular_file(path_of(address)))

    def read_inode(self, address: str) -> str | None:
        with suppress(Unreadable), self._open(self.describe(address)) as stream:
            return f"{os.fstat(stream.fileno()).st_ino}:{_read_generation(stream) or ''}"
        return None

    def _add_file(self, listing: Listing, path: Path, exclude: tuple[str, ...] = ()) -> None:
        """The walk has followed no link, so the path needs no check for one."""
        try:
            with suppress(Missing), _translate_errors():
                listing.add(self._make_entry(path.as_uri(), path.lstat(), exclude))
        except Unreadable as error:
            listing.failures[path.as_uri()] = str(error)

    def _make_entry(self, address: str, status: os.stat_result, exclude: tuple[str, ...] = ()) -> Entry:
        modified = datetime.fromtimestamp(int(status.st_mtime), UTC)
        return make_entry(address, self._make_stamp(address, status), status.st_size, modified, exclude)

    def _make_stamp(self, address: str, status: os.stat_result) -> str:
        stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        if is_database(address.rpartition("/")[2]):
            with suppress(Missing):
                stamp += f":{self.read_stamp(address + LOG_SUFFIX)}"
        return stamp

    @contextmanager
    def _open(self, file: Entry) -> Iterator[BinaryIO]:
        path = path_of(file.address)
        with _translate_errors():
            stream = path.open("rb")
        with stream:
            # Checked again with the file open, so that a link swapped in since it was described is caught.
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
