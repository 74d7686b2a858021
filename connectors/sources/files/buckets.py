"""Objects in S3-compatible buckets. Credentials and the endpoint come only from the usual AWS_* variables."""

import os
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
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
from connectors.sources.errors import Denied, Misconfigured, Missing, Unreachable
from connectors.sources.files.base import Contents, Probe, Stat
from connectors.sources.files.ranges import BLOCK, open_blocks

SCHEME = "s3://"
JUNK_FILES = (".*", "~$*", "*~", "Thumbs.db", "desktop.ini", "node_modules/", "__pycache__/", "__MACOSX/")
CONNECT_SECONDS = 4
BACKOFF_SECONDS = 20
ATTEMPTS = 3
NO_EXTRA = "S3 needs an extra: run `pip install 'company-brain[s3]'` for the API and the workers, and restart them"

_BUCKET = re.compile(r"[A-Za-z0-9][\w.-]{1,254}", re.ASCII)
_resting_until: dict[str, float] = {}
_listed: ContextVar[Mapping[str, Stat]] = ContextVar("listed")


@contextmanager
def trust_listing(stats: Mapping[str, Stat]) -> Iterator[None]:
    """Inside this, an object that has just been listed is not asked about again."""
    token = _listed.set(stats)
    try:
        yield
    finally:
        _listed.reset(token)


class BucketStore:
    def resolve(self, uri: str) -> str:
        bucket, _, key = uri.removeprefix(SCHEME).partition("/")
        if not _BUCKET.fullmatch(bucket) or "?" in key or re.match(r"[^/]*:.*@", uri.removeprefix(SCHEME)):
            raise Misconfigured(
                "write s3://BUCKET/KEY, with no credentials or query; the server takes those from AWS_*"
            )
        if not _is_plain(key := unquote(key, errors="strict")):
            raise Misconfigured("a key may hold no empty step, `.`, `..` or `?versionId=`")
        resolved = f"{SCHEME}{bucket}/{quote(key)}"
        if not resolved.endswith("/"):
            with suppress(Unreadable), _connect(resolved) as fs:
                return f"{resolved}/" if fs.info(_path(resolved))["type"] == "directory" else resolved
        return resolved

    def probe(self, uri: str) -> Probe:
        bucket, _, prefix = _path(uri).partition("/")
        with _connect(uri) as fs:
            fs.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=1)
        return Probe(bucket, may_be_unmounted=False)

    def walk(self, uri: str, exclude: Sequence[str], known: Collection[str], *, omit_private: bool) -> Contents:
        top = _path(uri)
        with _connect(uri) as fs:
            listing = fs.find(top, detail=True)
            keys = sorted(path.removeprefix(top) for path in listing if path.startswith(top))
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

        stats = {uri + quote(key): _stat_of(listing[top + key]) for key in keys}
        files = [uri + quote(key) for key in keys if not (litter.match_file(key) or find_omission(key))]
        omitted = {file: reason for file in known if (reason := find_omission(_path(file).removeprefix(top)))}
        exclusions = {uri + quote(key): inner for key in keys if (inner := reach_inside(Path(key), patterns))}
        return Contents(files, stats, omitted=omitted, exclusions=exclusions)

    def stat(self, uri: str) -> Stat:
        if listed := _listed.get({}).get(uri):
            return listed
        try:
            with _connect(uri) as fs:
                info = fs.info(_path(uri))
        except Missing:
            self._require_bucket(uri)
            raise
        if info["type"] != "file":
            raise Missing("there is no such object")
        return _stat_of(info)

    def inode(self, uri: str) -> None:
        return None

    @contextmanager
    def open(self, uri: str) -> Iterator[BinaryIO]:
        size = self.stat(uri).size

        def fetch(number: int) -> bytes:
            with _connect(uri) as fs:
                return bytes(fs.cat_file(_path(uri), start=number * BLOCK, end=min((number + 1) * BLOCK, size)))

        with open_blocks(size, fetch) as stream:
            yield stream

    def _require_bucket(self, uri: str) -> None:
        try:
            self.probe(uri)
        except Missing:
            raise Unreachable("there is no such bucket") from None


def _stat_of(info: Mapping[str, Any]) -> Stat:
    return Stat(info["ETag"].strip('"'), info["size"], info["LastModified"])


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
