"""Ignore rules, read as git reads them.

The deepest ignore file that mentions a path decides, by its last line that does. `.brainignore` outranks the
`.gitignore` beside it. In a git repository the files above a folder count too, and `.git/info/exclude` comes last.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from pathspec import GitIgnoreSpec

from connectors.base import Unreadable
from connectors.decoding import decode

IGNORE_FILES = (".gitignore", ".brainignore")


@dataclass(frozen=True, slots=True)
class Pattern:
    base: Path
    regex: re.Pattern[str]
    ignores: bool
    line: str

    @classmethod
    def parse(cls, base: Path, lines: Iterable[str]) -> list[Self]:
        """The last line comes first, as it outranks the others."""
        patterns = []
        for line in lines:
            # To git, `a/**` is what lies in the folder, and to pathspec the folder too.
            line = re.sub(r"/\*\*(/?) *$", r"/**/*\1", line)
            with suppress(ValueError, re.error):  # git, too, passes over a line that is no pattern
                parsed = GitIgnoreSpec.from_lines([line]).patterns
                patterns += [cls(base, rule.regex, bool(rule.include), line) for rule in parsed if rule.regex]
        return patterns[::-1]


def is_ignored(path: Path, patterns: Sequence[Pattern], *, is_folder: bool) -> bool | None:
    """None if no pattern mentions the path itself. The folders above it are judged apart, on the way down."""
    base, relative = None, ""
    for pattern in patterns:
        if pattern.base is not base:
            base, relative = pattern.base, path.relative_to(pattern.base).as_posix() + "/" * is_folder
        # A match that ends at an inner slash, which is the regex's only group, is of a folder above.
        if any(not match.lastgroup or match.end() == len(relative) for match in pattern.regex.finditer(relative)):
            return pattern.ignores
    return None


def reach_inside(archive: Path, patterns: Sequence[Pattern]) -> tuple[str, ...]:
    """The patterns as lines of an ignore file at the top of the archive, as if it were a folder of its name.

    The archive is being read, so a pattern that names all of it, such as `*`, has been overruled and is lifted.
    """
    if archive.suffix.lower() != ".zip":
        return ()
    lines: list[str] = []
    for pattern in reversed(patterns):
        if not archive.is_relative_to(pattern.base) or is_ignored(archive, [pattern], is_folder=False):
            continue
        sign, line = "" if pattern.ignores else "!", pattern.line.strip().removeprefix("!")
        steps, ending = line.rstrip("/").split("/"), "/" if line.endswith("/") else ""
        steps = ["**", *steps] if len(steps) == 1 else list(filter(None, steps))
        lines += [
            f"{sign}/{'/'.join(rest)}{ending}" for rest in _follow(steps, archive.relative_to(pattern.base).parts)
        ]
    return tuple(dict.fromkeys(reversed(lines)))[::-1]


def _follow(steps: Sequence[str], names: Sequence[str]) -> Iterator[Sequence[str]]:
    """What is left of a pattern's steps, for each way in which its first ones match these names."""
    if not names:
        yield from [steps] if steps else []
    elif steps[:1] == ["**"]:
        yield from (*_follow(steps, names[1:]), *_follow(steps[1:], names))
    elif steps and fnmatchcase(names[0], steps[0]):
        yield from _follow(steps[1:], names[1:])


def read_patterns(folder: Path) -> list[Pattern]:
    """Those of the folder's own ignore files. Raises `Unreadable`."""
    return [pattern for name in reversed(IGNORE_FILES) for pattern in _read_file(folder / name, folder)]


def inherit_patterns(folder: Path) -> list[Pattern]:
    """Those that the folder's repository holds above it. Raises `Unreadable`.

    The folder was asked for by name, so a pattern that ignores all of it, such as `*` in a home folder, is lifted.
    """
    lineage = [folder, *folder.parents]
    top = next((above for above in lineage if os.path.lexists(above / ".git")), None)
    if top is None:
        return []
    patterns = _read_file(_find_git_folder(top) / "info/exclude", top)
    for step in reversed(lineage[: lineage.index(top)]):
        patterns = read_patterns(step.parent) + patterns
        if is_ignored(step, patterns, is_folder=True):
            patterns = [pattern for pattern in patterns if not is_ignored(step, [pattern], is_folder=True)]
    return patterns


def _find_git_folder(top: Path) -> Path:
    """In a submodule or a linked work tree, `.git` is a file that leads to it."""
    git = top / ".git"
    if git.is_file():
        git = top / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if (shared := git / "commondir").is_file():
        git /= os.fsdecode(shared.read_bytes()).strip()
    return git


def _read_file(file: Path, base: Path) -> list[Pattern]:
    """Without its ignore file a folder would give up what its owner left out, so a broken link to one is an error."""
    with suppress(OSError, Unreadable):
        if file.is_file():
            return Pattern.parse(base, decode(file.read_bytes()).splitlines())
        if not file.is_symlink():
            return []
    raise Unreadable(f"{file} cannot be read, so the folder is left out")
