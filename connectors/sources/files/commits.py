"""The commit that last changed a file in a git work tree."""

import os
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

SECONDS = 5
# A repository's own settings could otherwise have git run a program, or fetch what a partial clone lacks.
_GIT = ("git", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


class Commit(NamedTuple):
    time: datetime
    author: str


def find_last_commit(file: Path) -> Commit | None:
    """None if git is missing, the file differs from its commit, or a shallow clone has cut its history off."""
    if not any(os.path.exists(folder / ".git") for folder in file.parents):  # noqa: PTH110 - it never raises
        return None
    try:
        log = _run(file, "log", "-1", "--raw", "--no-abbrev", "--no-renames", "--format=%at%n%P%n%an", "--", file.name)
        seconds, parents, author, _, change = log.split("\n")[:5]
        if _run(file, "hash-object", "--no-filters", "--", file.name) not in change.split():
            return None
        if not parents and _run(file, "rev-parse", "--is-shallow-repository") == "true":
            return None
        return Commit(datetime.fromtimestamp(int(seconds), UTC), author)
    except (OSError, ValueError, OverflowError, subprocess.SubprocessError):
        return None


def _run(file: Path, *arguments: str) -> str:
    environment = {"PATH": os.environ.get("PATH", os.defpath), **_ENVIRONMENT}
    done = subprocess.run(
        [*_GIT, *arguments], cwd=file.parent, env=environment, capture_output=True, timeout=SECONDS, check=True
    )
    return done.stdout.decode(errors="replace").strip()
