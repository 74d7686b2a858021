"""List the files of a folder that a person would call its contents.

Nothing comes back from an ignored folder, and `exclude` outranks every ignore file.
"""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from connectors.base import Unreadable
from connectors.catalogue import DISCARDED_MAIL
from connectors.ignores import Pattern, inherit_patterns, is_ignored, reach_inside, read_patterns

_LITTER = re.compile(
    r"\..*|~\$.*|.*~|#.*#|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|.*:zone\.identifier"
    r"|node_modules|__pycache__|__macosx|_darcs|@eadir|lost\+found|\$recycle\.bin|system volume information",
    re.IGNORECASE | re.DOTALL,
)
_TOOL_FOLDER_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")


class Omission(StrEnum):
    """Why something is left out on purpose."""

    EXCLUDED = "it is excluded"
    IGNORED = "an ignore file names it"
    PRIVATE = "only its owner may read it; to share it, register it by its own name"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A folder that cannot be listed, so nothing is known of its files."""

    path: Path
    reason: str


@dataclass(frozen=True, slots=True)
class Omitted:
    path: Path
    reason: Omission


@dataclass(frozen=True, slots=True)
class Archive:
    """A file that is listed, with the patterns that reach the files inside it."""

    path: Path
    exclude: tuple[str, ...]


def walk(
    folder: Path, *, exclude: Sequence[str] = (), omit_private: bool = False, known: Iterable[Path] = ()
) -> Iterator[Path | Archive | Skipped | Omitted]:
    """Every file below `folder`, in sorted order.

    What is private is always reported. What a rule names is reported only if it is one of the `known` files or holds
    one, even if it has since been deleted.

    No link is followed. It leads out of the folder, to something ignored, or to a file that is listed by its own name.
    """
    excluded, expected = Pattern.parse(folder, exclude), _index_by_folder(folder, known)
    pending: list[tuple[Path, bool, list[Pattern]]] = [(folder, True, [])]
    while pending:
        path, is_folder, patterns = pending.pop()
        if omit_private and path != folder and is_private(path):
            yield Omitted(path, Omission.PRIVATE)
            continue
        if not is_folder:
            inner = reach_inside(path, [*excluded, *patterns])
            yield Archive(path, inner) if inner else path
            continue
        try:
            patterns = read_patterns(path) + (inherit_patterns(folder) if path == folder else patterns)
            children = _list_children(path)
        except OSError as error:
            yield Skipped(path, f"the folder cannot be read: {error.strerror}")
            continue
        except Unreadable as error:
            yield Skipped(path, str(error))
            continue
        for child, is_folder in sorted((expected[path] | children).items(), reverse=True):
            omission = _find_omission(child, excluded, patterns, is_folder=is_folder)
            if omission and child in expected[path]:
                yield Omitted(child, omission)
            elif not omission and child in children:
                pending.append((child, is_folder, patterns))


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or is one that programs leave behind."""
    return bool(_LITTER.fullmatch(name))


def is_private(path: Path) -> bool:
    """Whether its mode lets no one but its owner read it."""
    with suppress(OSError):
        return not path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)
    return False


def _index_by_folder(top: Path, files: Iterable[Path]) -> defaultdict[Path, dict[Path, bool]]:
    """For each folder, the entries that lead to these files, and whether each is a folder."""
    entries: defaultdict[Path, dict[Path, bool]] = defaultdict(dict)
    for file in files:
        for step in (file, *file.parents):
            if step == top or step in entries[step.parent]:
                break
            entries[step.parent][step] = step != file
    return entries


def _list_children(folder: Path) -> dict[Path, bool]:
    with os.scandir(folder) as entries:
        return {folder / entry.name: entry.is_dir() for entry in entries if _is_content(entry)}


def _is_content(entry: os.DirEntry[str]) -> bool:
    is_folder, path = entry.is_dir(follow_symlinks=False), Path(entry)
    if is_folder and (entry.name == "tmp" or entry.name.startswith(".")) and _is_maildir(path.parent):
        # A Maildir keeps half-delivered mail in `tmp`, and its other folders under names such as `.Sent`.
        return _is_maildir(path) and not DISCARDED_MAIL.search(entry.name)
    if is_litter(entry.name):
        return False
    if is_folder:
        return not any(os.path.lexists(Path(entry, mark)) for mark in _TOOL_FOLDER_MARKS)
    return entry.is_file(follow_symlinks=False)


def _is_maildir(folder: Path) -> bool:
    return all(os.path.lexists(folder / name) for name in ("cur", "new"))


def _find_omission(path: Path, excluded: list[Pattern], patterns: list[Pattern], *, is_folder: bool) -> Omission | None:
    is_excluded = is_ignored(path, excluded, is_folder=is_folder)
    if is_excluded is not False and is_ignored(path, patterns, is_folder=is_folder):
        return Omission.IGNORED
    return Omission.EXCLUDED if is_excluded else None
