"""Objects in S3-compatible buckets. Credentials and the endpoint come only from the usual AWS_* variables."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

from pathspec import GitIgnoreSpec

from connectors.base import Unreadable
from connectors.decoding import decode
from connectors.folders import Omission
from connectors.ignores import IGNORE_FILES, Pattern, reach_inside
from connectors.sources.base import Entry, Listing
from connectors.sources.errors import Denied, Misconfigured, Missing, Unreachable
from connectors.sources.files.base import FileSource, Probe, make_entry
from connectors.sources.files.ranges import BLOCK, open_blocks

SCHEME = "s3://"
JUNK_FILES = (".*", "~$*", "*~", "Thumbs.db", "desktop.ini", "node_modules/", "__pycache__/", "__MACOSX/")
CONNECT_SECONDS = 4
BACKOFF_SECONDS = 20
ATTEMPTS = 3
NO_CREDENTIALS = "write s3://BUCKET/KEY, with no credentials or query; the server takes those from AWS_*"
NO_EXTRA = "S3 needs an extra: run `pip install 'company-brain[s3]'` for the API and the workers, and restart them"

_BUCKET = re.compile(r"[A-Za-z0-9][\w.-]{1,254}", re.ASCII)
_resting_until: dict[str, float] = {}


class BucketSource(FileSource):
    def resolve(self) -> str:
        place = self.uri.removeprefix(SCHEME)
        bucket, _, key = place.partition("/")
        if not _BUCKET.fullmatch(bucket) or "?" in key or re.match(r"[^/]*:.*@", place):
            raise Misconfigured(NO_CREDENTIALS)
        if not _is_plain(key := unquote(key, errors="strict")):
            raise Misconfigured("a key may hold no empty step, `.`, `..` or `?versionId=`")
        resolved = f"{SCHEME}{bucket}/{quote(key)}"
        if not resolved.endswith("/"):
            with suppress(Unreadable), _connect(resolved) as fs:
                return f"{resolved}/" if fs.info(_path(resolved))["type"] == "directory" else resolved
        return resolved

    def probe(self) -> Probe:
        bucket, _, prefix = _path(self.uri).partition("/")
        with _connect(self.uri) as fs:
            fs.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=1)
        return Probe(bucket, may_be_unmounted=False)

    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        top, exclude = _path(self.uri), self.selection.exclude
        with _connect(self.uri) as fs:
            objects = fs.find(top, detail=True)
            keys = sorted(path.removeprefix(top) for path in objects if path.startswith(top))
            keys = [key for key in keys if key and not key.endswith("/") and _is_plain(key)]
            rules, patterns = [], Pattern.parse(Path(), exclude)
            for key in keys:
                if (name := key.rpartition("/")[2]) in IGNORE_FILES:
                    lines = decode(fs.cat_file(top + key)).splitlines()
                    rules.append((key.removesuffix(name), GitIgnoreSpec.from_lines(lines)))
                    patterns += Pattern.parse(Path(key).parent, lines)
            litter, excluded = GitIgnoreSpec.from_lines(JUNK_FILES), GitIgnoreSpec.from_lines(exclude)

        def find_omission(key: str) -> Omission | None:
            if any(key.startswith(base) and spec.match_file(key.removeprefix(base)) for base, spec in rules):
                return Omission.IGNORED
            return Omission.EXCLUDED if excluded.match_file(key) else None

        listing = Listing(is_complete=True)
        for key in keys:
            if not (litter.match_file(key) or find_omission(key)):
                listing.add(_make_entry(self.uri + quote(key), objects[top + key], reach_inside(Path(key), patterns)))
        for address in self.selection.known:
            if omission := find_omission(_path(address).removeprefix(top)):
                listing.omitted[address] = omission
        return listing

    def describe(self, address: str) -> Entry:
        try:
            with _connect(address) as fs:
                info = fs.info(_path(address))
        except Missing:
            self._require_bucket()
            raise
        if info["type"] != "file":
            raise Missing("there is no such object")
        return _make_entry(address, info)

    def _open(self, file: Entry) -> AbstractContextManager[BinaryIO]:
        def fetch(number: int) -> bytes:
            start, end = number * BLOCK, min((number + 1) * BLOCK, file.size)
            with _connect(file.address) as fs:
                return bytes(fs.cat_file(_path(file.address), start=start, end=end))

        return open_blocks(file.size, fetch)

    def _require_bucket(self) -> None:
        try:
            self.probe()
        except Missing:
            raise Unreachable("there is no such bucket") from None


def _make_entry(address: str, info: Mapping[str, Any], exclude: tuple[str, ...] = ()) -> Entry:
    return make_entry(address, info["ETag"].strip('"'), info["size"], info["LastModified"], exclude)


def _path(uri: str) -> str:
    return unquote(uri.removeprefix(SCHEME))


def _is_plain(key: str) -> bool:
    """Some servers read these as a path would be read, which could lead out of a source root."""
    steps = key.removesuffix("/").split("/") if key else []
    return not {"", ".", ".."} & set(steps) and "?versionId=" not in key


@contextmanager
def _connect(uri: str) -> Iterator[Any]:
    """After a timeout the bucket is left alone for a while, or each of its objects would wait as long."""
    if not find_spec("s3fs"):
        raise Unreachable(NO_EXTRA)  # not missing, so nothing that came from the bucket is retired
    from botocore.exceptions import EndpointConnectionError  # type: ignore[import-untyped]

    bucket = _path(uri).partition("/")[0]
    fs = _filesystem()
    started = time.monotonic()
    if started < _resting_until.get(bucket, 0):
        raise Unreachable("the bucket does not answer")
    try:
        yield fs
    except FileNotFoundError:
        raise Missing("there is no such bucket" if uri.endswith("/") else "there is no such object") from None
    except PermissionError:
        raise Denied("the bucket refuses the server's AWS credentials") from None
    except Exception as error:  # botocore's and aiohttp's errors share no base, and their messages may hold a URL
        if isinstance(error, EndpointConnectionError) or time.monotonic() - started >= CONNECT_SECONDS:
            _resting_until[bucket] = time.monotonic() + BACKOFF_SECONDS
        cause = f"the bucket cannot be reached ({type(error).__name__}); check the server's AWS_* variables"
        raise Unreachable(cause) from None


@cache
def _filesystem() -> Any:
    from s3fs import S3FileSystem

    # With no keys, the AWS library would call the instance metadata service. Set this to false to allow that.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    retries = {"mode": "standard", "total_max_attempts": ATTEMPTS}
    limits = {"connect_timeout": CONNECT_SECONDS, "read_timeout": 15, "retries": retries}
    fs = S3FileSystem(use_listings_cache=False, skip_instance_cache=True, config_kwargs=limits)
    fs.retries = 2  # for a body that breaks off, which botocore does not retry
    return fs
