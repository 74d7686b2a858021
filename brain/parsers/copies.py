"""Read a snapshot from a parser process, which has no session and loads the driver only when it meets one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO
from uuid import UUID

from connectors.sources.errors import Unreachable
from connectors.sources.files.ranges import open_blocks

NO_DATABASE = "the database that holds its snapshot could not answer"


@dataclass(frozen=True, slots=True)
class Copy:
    artifact_id: UUID
    database_url: str = field(repr=False)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        import psycopg

        def fetch_row(query: str, *values: object) -> tuple[Any, ...]:
            try:
                row = db.execute(query, (self.artifact_id, *values), binary=True).fetchone()
            except psycopg.Error:
                raise Unreachable(NO_DATABASE) from None
            if row is None:
                raise Unreachable("its snapshot is gone")
            return row

        def fetch_chunk(number: int) -> bytes:
            return bytes(fetch_row("SELECT data FROM chunks WHERE artifact_id = %s AND digest = %s", chunks[number])[0])

        url = self.database_url.replace("+psycopg://", "://", 1)
        try:
            # Behind a pooler, a prepared statement's name may be taken on the server's connection.
            db = psycopg.connect(url, connect_timeout=10, prepare_threshold=None)
        except psycopg.Error:
            raise Unreachable(NO_DATABASE) from None
        with closing(db):
            db.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ  # a newer snapshot may replace this one
            chunks, size = fetch_row("SELECT chunks, size FROM snapshots WHERE artifact_id = %s")
            with open_blocks(size, fetch_chunk) as stream:
                yield stream
