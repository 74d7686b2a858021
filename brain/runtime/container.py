"""The image's entry point: run a command as whoever owns the source folder.

A fixed user could not read a private folder, and root would be more than the parsers need.
"""

import os
import sys

from brain.home import Home
from brain.runtime.account import change_owner
from brain.settings import settings

UID_WITHOUT_SOURCES = 1000


def become_source_owner() -> None:
    sources = settings().sources
    user, group = (sources.stat().st_uid, sources.stat().st_gid) if sources else (UID_WITHOUT_SOURCES,) * 2
    for volume in (Home.current().path, settings().cache):
        volume.mkdir(mode=0o700, parents=True, exist_ok=True)
        change_owner(volume, user)
    os.setgroups([])
    os.setgid(group)
    os.setuid(user)


if __name__ == "__main__":
    if os.geteuid() == 0:
        become_source_owner()
    os.execvp(sys.argv[1], sys.argv[1:])
