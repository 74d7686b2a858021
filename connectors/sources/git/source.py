"""The files on a repository's default branch, chosen as a folder's are. An address is a path, and a stamp a blob."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath
from threading import Lock
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from connectors.base import Unreadable
from connectors.catalogue import format_for
from connectors.decoding import decode
from connectors.folders import is_litter
from connectors.ignores import IGNORE_FILES, Pattern, is_ignored
from connectors.locators import Locator, Span
from connectors.sources.base import Config, Content, Entry, Listing, LiveSource
from connectors.sources.client import MAX_BYTES
from connectors.sources.errors import Misconfigured, Missing
from connectors.sources.git.clone import Clone
from connectors.text.dates import parse_time

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Commit(NamedTuple):
    id: str
    time: datetime | None = None
    author: str | None = None


class GitSource(LiveSource):
    narrowed_by = "folders"
    needs_token = False
    lists_readers = False

    def __init__(self, config: Config, *, seconds: float | None = None) -> None:
        super().__init__(config, seconds=seconds)
        self._clone = Clone(self.url, config, self.deadline)
        self._blobs: dict[str, str] | None = None
        self._lock = Lock()

    def close(self) -> None:
        self._clone.close()
        self._blobs = None

    def check(self) -> None:
        has_commits = self._clone.find_tip() is not None
        paths = [_show(address) for address in self._load_blobs()] if has_commits and self.config.only else []
        if absent := [name for name in self.config.only if not any(_is_within(path, name) for path in paths)]:
            raise Misconfigured(f"the repository has no such folders: {', '.join(absent)}")

    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """The cursor is the tip."""
        tip = self._clone.find_tip()
        if tip is None:
            return Listing(problems=["the repository has no commit on its default branch"])
        if tip == cursor:
            return Listing(cursor=cursor)
        self.close()  # what reads have fetched has no history
        tip = self._clone.fetch(with_history=True)
        self._blobs = blobs = self._list_blobs(tip)
        commits, ids = self._find_last_commits(tip), self._trace_ids(tip)
        listing = Listing(cursor=tip, is_complete=True)
        for address in self._choose_files(blobs):
            listing.add(self._describe(ids[address], address, blobs[address], commits.get(address, Commit(tip))))
        return listing

    def read(self, address: str) -> Content:
        blob = self.read_stamp(address)
        if int(self._clone.run("cat-file", "-s", blob)) > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 2**20} MB")
        data = self._clone.run("cat-file", "blob", blob)
        if data.startswith(_LFS_POINTER):
            raise Unreadable("it is kept in Git LFS, which is not read")
        return Content(data, blob)

    def read_stamp(self, address: str) -> str:
        """A blob outlives its file, so it is looked for at the tip."""
        if blob := self._load_blobs().get(address):
            return blob
        raise Missing("the default branch no longer has it")

    @classmethod
    def link_to(cls, url: str, locator: Locator, anchors: Sequence[str] = ()) -> str:
        span = Span.parse(locator)
        return f"{url}?plain=1#L{span.first}-L{span.last}" if span.unit == "lines" and not span.file else url

    def _load_blobs(self) -> dict[str, str]:
        with self._lock:
            if self._blobs is None:
                self._blobs = self._list_blobs(self._clone.fetch(with_history=False))
            return self._blobs

    def _list_blobs(self, tip: str) -> dict[str, str]:
        """Links and submodules are left out. A path is percent-encoded, since it need not be text."""
        blobs = {}
        for line in self._clone.run("ls-tree", "-r", "-z", tip).split(b"\0")[:-1]:
            description, _, path = line.partition(b"\t")
            mode, _, blob = description.decode().split()
            if mode.startswith("100"):
                blobs[quote(path)] = blob
        return blobs

    def _choose_files(self, blobs: dict[str, str]) -> Iterator[str]:
        paths = {address: Path("/", _show(address)) for address in blobs}
        rules: dict[Path, list[Pattern]] = {}
        for name in reversed(IGNORE_FILES):
            for address, path in paths.items():
                if path.name == name:
                    lines = decode(self._clone.run("cat-file", "blob", blobs[address])).splitlines()
                    rules.setdefault(path.parent, []).extend(Pattern.parse(path.parent, lines))
        for address, path in paths.items():
            is_wanted = not self.config.only or any(_is_within(_show(address), name) for name in self.config.only)
            if is_wanted and format_for(path.name, None) and not _is_left_out(path, rules):
                yield address

    def _find_last_commits(self, tip: str) -> dict[str, Commit]:
        """A merge names only the files that differ from every parent's."""
        options = ("-z", "--name-only", "--no-renames", "--diff-merges=combined", "--root")
        log = self._clone.run("log", *options, "--format=%x00/%H %at %an", tip)
        commits: dict[str, Commit] = {}
        for record in log.split(b"\0/")[1:]:  # no path starts with a slash
            header, *paths = record.split(b"\0")
            commit_id, seconds, author = header.decode(errors="replace").split(" ", 2)
            commit = Commit(commit_id, parse_time(seconds.zfill(10)), author)
            for path in paths:
                commits.setdefault(quote(path.removeprefix(b"\n")), commit)
        return commits

    def _trace_ids(self, tip: str) -> dict[str, str]:
        """A file's id is the path that it was added at. Only a rename with no edit can be told without the files."""
        options = ("-z", "--name-status", "--find-renames=100%", "--first-parent", "--reverse", "--root", "--format=")
        fields = iter(self._clone.run("log", *options, tip).split(b"\0")[:-1])
        ids: dict[str, str] = {}
        additions: Counter[str] = Counter()
        for status in fields:
            address = quote(next(fields))
            if status.startswith(b"R"):
                ids[quote(next(fields))] = ids.pop(address)
            elif status == b"A":
                path = _show(address)
                additions[path] += 1
                ids[address] = path if additions[path] == 1 else f"{path}//{additions[path]}"
        return ids

    def _describe(self, file_id: str, address: str, blob: str, commit: Commit) -> Entry:
        """GitHub, GitLab and Gitea all take this form of link. A repository that is reached by SSH has none."""
        site = self.url.removesuffix(".git")
        return Entry(
            id=file_id,
            address=address,
            path=_show(address),
            stamp=blob,
            url=f"{site}/blob/{commit.id}/{address}",
            author=commit.author,
            modified=commit.time,
        )


def _show(address: str) -> str:
    return unquote_to_bytes(address).decode(errors="replace")


def _is_within(path: str, folder: str) -> bool:
    return PurePosixPath(path).is_relative_to(folder.strip("/"))


def _is_left_out(file: Path, rules: dict[Path, list[Pattern]]) -> bool:
    """Nothing comes back from an ignored folder."""
    for step in (file, *file.parents[:-1]):
        patterns = [pattern for folder in step.parents for pattern in rules.get(folder, ())]
        if is_litter(step.name) or is_ignored(step, patterns, is_folder=step != file):
            return True
    return False
