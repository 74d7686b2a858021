"""The bundle's format: a ZIP file with a manifest, and each table in PostgreSQL's COPY text format.

`FORMAT` is the version of this layout. The tables' own version is the manifest's `revision`, which is Alembic's.
"""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel

from brain.errors import Conflict, Invalid

FORMAT = 1
MANIFEST = "manifest.json"
MEDIA_TYPE = "application/zip"
PIECE = 1 << 20
LARGEST_BUNDLE = 1 << 40


class Table(BaseModel):
    name: str
    columns: list[str]
    rows: int
    sha256: str


class Manifest(BaseModel):
    """`tables` are in an order in which they can be loaded. `warnings` say what was left out."""

    format: int = FORMAT
    revision: str
    created_at: datetime
    snapshots: bool
    warnings: list[str]
    tables: list[Table]


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._archive = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)

    def add(self, name: str, columns: list[str], rows: Iterable[bytes]) -> Table:
        digest = hashlib.sha256()
        count = 0
        with self._archive.open(_member(name), "w", force_zip64=True) as member:
            for row in rows:
                member.write(row)
                digest.update(row)
                count += 1
        return Table(name=name, columns=columns, rows=count, sha256=digest.hexdigest())

    def finish(self, manifest: Manifest) -> None:
        self._archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))

    def close(self) -> None:
        self._archive.close()


class Bundle:
    """A bundle whose every table has matched its checksum."""

    def __init__(self, file: IO[bytes]) -> None:
        with _refusing_damage():
            self._archive = ZipFile(file)
            self.manifest = self._read_manifest()
            for table in self.manifest.tables:
                self._verify(table)

    def pieces(self, table: Table) -> Iterator[bytes]:
        with self._archive.open(_member(table.name)) as member:
            while piece := member.read(PIECE):
                yield piece

    def _read_manifest(self) -> Manifest:
        with self._archive.open(MANIFEST) as member:
            stated = json.loads(member.read(PIECE))
        if (format := int(stated["format"])) != FORMAT:
            raise Conflict(f"the bundle has format {format}, which is newer or unknown; upgrade company-brain")
        return Manifest.model_validate(stated)

    def _verify(self, table: Table) -> None:
        digest = hashlib.sha256()
        for piece in self.pieces(table):
            digest.update(piece)
        if digest.hexdigest() != table.sha256:
            raise Invalid(f"the bundle is damaged: its table {table.name} does not match its checksum")


def _member(table: str) -> str:
    return f"tables/{table}.tsv"


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError, TypeError, ValueError):
        raise Invalid("this is not a whole bundle: it is damaged, cut short, or not from `brain export`") from None
