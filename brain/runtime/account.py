"""Whom PostgreSQL runs as, since it refuses root.

For root, the server runs under a user id that no account has, so no login and no other service shares its rights.
`initdb` insists on a named account, so it runs as `nobody`, on a still empty cluster. Neither can enter root's private
folders, and those stay as they are. Instead, programs go to the machine's cache when root's own is closed, and the data
folder is entered before privileges are dropped and then named `/proc/self/cwd`, which skips the folders above it.
"""

import grp
import os
import pwd
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import site_cache_path

from brain.errors import Unavailable
from brain.runtime import programs
from brain.settings import settings

FIRST_SPARE_ID = 60600  # above login accounts, below systemd's dynamic users, and mapped in rootless containers


def server_user() -> int | None:
    """None means the current user."""
    if os.geteuid() != 0:
        return None
    taken = {user.pw_uid for user in pwd.getpwall()} | {group.gr_gid for group in grp.getgrall()}
    return next(number for number in count(FIRST_SPARE_ID) if number not in taken)


def setup_user() -> int | None:
    return pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None


@contextmanager
def named_user() -> Iterator[dict[str, str]]:
    """Variables that lend `initdb` a user name where the current user id has none, as in many containers."""
    if _has_name(os.geteuid()):
        yield {}
        return
    library = programs.install(["nss_wrapper"], cache=programs_cache()).parent / "lib" / "libnss_wrapper.so"
    with NamedTemporaryFile("w", buffering=1) as passwd:
        passwd.write(f"brain:x:{os.geteuid()}:{os.getegid()}::/:/bin/false\n")
        yield {
            "LD_LIBRARY_PATH": str(library.parent),  # LD_PRELOAD cannot hold a path with spaces
            "LD_PRELOAD": library.name,
            "NSS_WRAPPER_PASSWD": passwd.name,
            "NSS_WRAPPER_GROUP": "/etc/group",
        }


def change_owner(folder: Path, user: int | None) -> None:
    if user is not None and folder.stat().st_uid != user:
        for path in (*folder.rglob("*"), folder):  # the folder last, as its owner marks the work done
            os.chown(path, user, user, follow_symlinks=False)


def programs_cache() -> Path:
    cache = settings().cache.expanduser().resolve()
    return cache if _reachable(cache) else site_cache_path("company-brain")


def name_from_inside(folder: Path) -> str:
    """What a process whose working folder is `folder` should call it."""
    if sys.platform == "linux":
        return "/proc/self/cwd"
    if not _reachable(folder.parent):
        raise Unavailable(f"PostgreSQL cannot run as root, and no other user can enter {folder.parent}. Drop sudo.")
    return str(folder)


def _has_name(user: int) -> bool:
    try:
        return bool(pwd.getpwuid(user))
    except KeyError:
        return False


def _reachable(folder: Path) -> bool:
    folders = (folder, *folder.parents)
    return os.geteuid() != 0 or all(path.stat().st_mode & stat.S_IXOTH for path in folders if path.exists())
