"""JSON Lines in Zstandard, which is how Codex keeps its older sessions."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BytesIO

from connectors.base import Connector, Item, Place, Source, Unreadable
from connectors.conversations.jsonl import JsonlConnector

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_UNPACKED_BYTES = 512 * 2**20


class CompressedLogConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        return JsonlConnector().read(_unpack(source))

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        return JsonlConnector().reread(_unpack(source), places)


def _unpack(source: Source) -> Source:
    unpacked = BytesIO()
    try:
        with zstd.open(source.stream) as stream:
            while block := stream.read(2**20):
                if unpacked.tell() + unpacked.write(block) > MAX_UNPACKED_BYTES:
                    raise Unreadable(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
    except (zstd.ZstdError, EOFError):
        raise Unreadable("it is not Zstandard, or is damaged or cut short") from None
    return replace(source, stream=unpacked)
