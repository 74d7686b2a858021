"""A name for a home that fits in a socket address and needs no quoting in a URL.

The sockets themselves always lie in the home: servers bind them by relative path. Only clients need this name.
"""

import hashlib
import os
import re
import stat
from pathlib import Path

from brain.errors import Unavailable
from brain.home import Home

# Socket addresses end at 103 bytes on macOS, and a socket's path below the home takes up to 23.
USABLE = re.compile(r"[\w./-]{1,80}", re.ASCII)


def short_path(home: Home) -> Path:
    """The home's own path if it will do, else a link to it."""
    if USABLE.fullmatch(str(home.path)):
        return home.path
    link = _link(home)
    link.parent.mkdir(mode=0o700, exist_ok=True)
    if not _private(link.parent):
        raise Unavailable(f"{link.parent} is not this user's private folder. Remove it, or use a shorter BRAIN_HOME.")
    if not link.is_symlink():
        link.symlink_to(home.path)
    return link


def remove_link(home: Home) -> None:
    link = _link(home)
    if link.parent.exists() and _private(link.parent):
        link.unlink(missing_ok=True)


def _link(home: Home) -> Path:
    # Not TMPDIR: that can be long too, and can differ from one command to the next.
    return Path(f"/tmp/company-brain-{os.geteuid()}") / hashlib.sha256(bytes(home.path)).hexdigest()[:16]


def _private(folder: Path) -> bool:
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077
