"""The tables that a caller may read.

The database knows only which parts hold a table. Names, columns and cells come from the sources.

A table's id starts as its artifact's does, and ends in a hash of its sheet and columns. It so outlasts new rows, and
never comes to mean another table because one was put above it.
"""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, Select, or_, select
from sqlalchemy.orm import selectinload

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import Conflict, Invalid, NotFound
from brain.evidence.readings import read_whole, readable_parts
from brain.evidence.views import Citation
from brain.messages import Listing
from brain.store import tables as t
from brain.store.pagination import decode_cursor, encode_cursor
from brain.tables.extraction import Extract, read_tables
from brain.tables.views import Column, Table, Tables

_ID = re.compile(r"([0-9a-f]{8})-[0-9a-f]{6}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CHOICES_NAMED = 10


@dataclass(frozen=True, slots=True)
class SourceTable:
    id: str
    part: t.Part
    extract: Extract

    @property
    def name(self) -> str:
        return self.extract.title or self.part.name or self.part.artifact.title

    def describe(self) -> Table:
        return Table(
            id=self.id,
            artifact_id=self.part.artifact_id,
            uri=self.part.artifact.uri,
            name=self.name,
            locator=self.extract.locator,
            columns=[Column(name=name, type=kind) for name, kind in self.extract.columns.items()],
            rows=self.extract.rows,
        )

    def cite(self) -> Citation:
        artifact = self.part.artifact
        return Citation(
            artifact_id=artifact.id,
            uri=artifact.uri,
            title=artifact.title,
            locator=self.extract.locator,
            heading=self.name,
            quote=self.extract.header,
            time=artifact.time,
            link=artifact.link,
            author=artifact.author,
        )


def list_tables(caller: Caller, request: Listing) -> Tables:
    """Every table that you may read, in any format, with its columns."""
    with reading(caller, request.space) as view:
        return page_tables(view, request)


def page_tables(view: View, request: Listing, *conditions: ColumnElement[bool]) -> Tables:
    """The cursor is a file's address, and how many of its tables have been listed."""
    start, skipped = decode_cursor(request.cursor, str, int) if request.cursor else ("", 0)
    listed = Tables(tables=[], warnings=[])
    for artifact in view.db.scalars(_artifacts_with_tables(view).where(t.Artifact.uri >= start, *conditions)):
        if len(listed.tables) == request.limit:
            listed.cursor = encode_cursor(artifact.uri, 0)
            break
        first = skipped if artifact.uri == start else 0
        stop = first + request.limit - len(listed.tables)
        try:
            tables = tables_in(view, artifact)
        except Conflict as error:
            listed.warnings.append(str(error))
            continue
        listed.tables += [table.describe() for table in tables[first:stop]]
        if tables[stop:]:
            listed.cursor = encode_cursor(artifact.uri, stop)
            break
    return listed


def tables_in(view: View, artifact: t.Artifact, patience: float | None = None) -> list[SourceTable]:
    parts = readable_parts(view, artifact)
    if artifact.is_managed or not any(part.has_tables for part in parts.values()):
        return []
    tables = []
    seen = Counter[str]()
    for extract in read_whole(view, artifact, read_tables, patience):
        if extract.part in parts:
            identity = json.dumps([str(artifact.id), extract.part, list(extract.columns)])
            seen[identity] += 1
            ending = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:6]
            tables.append(SourceTable(f"{artifact.id.hex[:8]}-{ending}", parts[extract.part], extract))
    return tables


def find_table(view: View, name: str) -> SourceTable:
    """By its id. The id, address or name of its file will do, if the caller can read no other table there."""
    artifacts = _artifacts_with_tables(view)
    if found := _ID.fullmatch(name):
        lowest, highest = (UUID(found[1].ljust(32, digit)) for digit in "0f")
        artifacts = artifacts.where(t.Artifact.id.between(lowest, highest))
    elif _UUID.fullmatch(name):
        artifacts = artifacts.where(t.Artifact.id == UUID(name))
    else:
        artifacts = artifacts.where(or_(t.Artifact.name == name, t.Artifact.uri == name))
    tables = [table for artifact in view.db.scalars(artifacts) for table in tables_in(view, artifact)]
    match [table for table in tables if table.id == name or not found]:
        case []:
            raise NotFound(f"there is no table {name}; `brain tables` lists them")
        case [table]:
            return table
    choices = ", ".join(f"{table.id} ({table.name})" for table in tables[:_CHOICES_NAMED])
    raise Invalid(f"{name} has {len(tables)} tables, so give the id of one: {choices}")


def _artifacts_with_tables(view: View) -> Select[t.Artifact]:
    has_tables = t.Artifact.parts.any(view.permits(t.Part) & t.Part.has_tables)
    artifacts = select(t.Artifact).where(has_tables, t.Artifact.root != t.MANAGED)
    return artifacts.options(selectinload(t.Artifact.parts)).order_by(t.Artifact.uri)
