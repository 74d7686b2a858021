"""A change to a file that belongs to the user and to another program."""

import os
import stat
import tempfile
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from brain.errors import Conflict, Forbidden


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None  # None where there is no file
    after: bytes | None

    def diff(self) -> str:
        """With no lines of context, since those around ours may hold other servers' keys."""
        before, after = ((content or b"").decode().splitlines() for content in (self.before, self.after))
        return "\n".join(unified_diff(before, after, str(self.path), str(self.path), n=0, lineterm=""))

    def apply(self) -> None:
        """In one step, and through a link, so that a dotfile kept elsewhere stays linked."""
        if self.after is None:
            return self.path.unlink()
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(self.after)
                file.flush()
                os.fsync(file.fileno())
            if contents(target) != self.before:
                raise Conflict(f"{self.path} changed meanwhile, so it was left alone; try again")
            if self.before is not None:
                _inherit_access(draft, target)
            draft.replace(target)
        return None


def contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _inherit_access(draft: Path, original: Path) -> None:
    facts = original.stat()
    if not facts.st_mode & stat.S_IWUSR:
        raise Forbidden(f"{original} is read-only, so it was left alone; --dry-run shows what to put in it")
    os.chown(draft, facts.st_uid, facts.st_gid)
    draft.chmod(stat.S_IMODE(facts.st_mode))
