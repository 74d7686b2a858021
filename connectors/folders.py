"""List the files of a folder that a person would call its contents.

As in git, the deepest ignore file that mentions a path decides, and nothing comes back from an ignored folder.
`.brainignore` outranks the `.gitignore` beside it, and `exclude` outranks both.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from connectors.base import Unreadable
from connectors.decoding import decode

IGNORE_FILES = (".gitignore", ".brainignore")

_LITTER = re.compile(
    r"\..*|~\$.*|.*~|#.*#|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|.*:zone\.identifier"
    r"|node_modules|__pycache__|__macosx|_darcs|@eadir|lost\+found|\$recycle\.bin|system volume information",
    re.IGNORECASE | re.DOTALL,
)
_TOOL_FOLDER_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")


@dataclass(frozen=True, slots=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True, slots=True)
class _Rules:
    base: Path
    patterns: GitIgnoreSpec

    @classmethod
    def parse(cls, base: Path, lines: Sequence[str]) -> "_Rules":
        patterns = GitIgnoreSpec([])
        for line in lines:
            with suppress(ValueError, re.error):  # git, too, passes over a line that is no pattern
                patterns += GitIgnoreSpec.from_lines([line])
        return cls(base, patterns)

    def ignores(self, path: Path, *, is_folder: bool) -> bool | None:
        return self.patterns.check_file(path.relative_to(self.base).as_posix() + "/" * is_folder).include


def walk(folder: Path, *, exclude: Sequence[str] = ()) -> Iterator[Path | Skipped]:
    """Every file below `folder`, in sorted order.

    No link is followed. It leads out of the folder, to something ignored, or to a file that is listed by its own name.
    """
    excluded = _Rules.parse(folder, exclude)
    pending: list[tuple[Path, bool, tuple[_Rules, ...]]] = [(folder, True, ())]
    while pending:
        path, is_folder, rules = pending.pop()
        if not is_folder:
            yield path
            continue
        try:
            rules = (*_own_rules(path), *rules)
            children = _children(path, (excluded, *rules))
        except OSError as error:
            yield Skipped(path, f"the folder cannot be read: {error.strerror}")
        except Unreadable as error:
            yield Skipped(path, str(error))
        else:
            pending += [(child, is_folder, rules) for child, is_folder in sorted(children, reverse=True)]


def _own_rules(folder: Path) -> Iterator[_Rules]:
    """Without its ignore file a folder would give up what its owner left out, so it is not entered."""
    for name in reversed(IGNORE_FILES):
        if (folder / name).is_file():
            try:
                yield _Rules.parse(folder, decode((folder / name).read_bytes()).splitlines())
            except (OSError, Unreadable):
                raise Unreadable(f"its {name} cannot be read, so the folder is left out") from None


def _children(folder: Path, rules: Sequence[_Rules]) -> list[tuple[Path, bool]]:
    with os.scandir(folder) as entries:
        found = [(folder / entry.name, entry.is_dir()) for entry in entries if _is_content(entry)]
    return [(path, is_folder) for path, is_folder in found if not _is_ignored(path, rules, is_folder=is_folder)]


def _is_content(entry: os.DirEntry[str]) -> bool:
    if _LITTER.fullmatch(entry.name):
        return False
    if entry.is_dir(follow_symlinks=False):
        return not any(os.path.lexists(Path(entry, mark)) for mark in _TOOL_FOLDER_MARKS)
    return entry.is_file(follow_symlinks=False)


def _is_ignored(path: Path, rules: Sequence[_Rules], *, is_folder: bool) -> bool:
    verdicts = (each.ignores(path, is_folder=is_folder) for each in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
