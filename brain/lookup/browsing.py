"""Look around: a folder's entries, or a document's outline.

Folders are worked out from the addresses of the files that the caller may read. No file system is asked, so a folder
that holds nothing for them does not exist.
"""

import posixpath
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from typing import TypeVar
from urllib.parse import quote, unquote
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, func, or_, select

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.addresses import folder_of, name_of
from brain.errors import NotFound
from brain.evidence.listing import find_artifact
from brain.evidence.readings import readable_parts
from brain.lookup.outlines import outline_of
from brain.messages import Listing, Page, Reply
from brain.store import tables as t
from brain.store.pagination import decode_cursor, encode_cursor
from brain.store.postgres import among
from brain.tables.catalogue import page_tables, tables_in
from brain.tables.views import Table
from connectors.cleaning import printable
from connectors.locators import Locator

T = TypeVar("T")


class Browse(Listing):
    path: str | None = Field(
        None, max_length=4096, description="An artifact's id, or the path of a folder or a file. Its end will do."
    )
    tables: bool = Field(False, description="List every table in the folder and below it, instead of its entries.")


class Entry(Reply):
    """A file, or a folder. A folder's `uri` ends in a slash, and its `time` is that of its newest file."""

    name: str
    uri: str
    time: datetime | None
    files: int | None = Field(None, description="How many files a folder holds, at any depth.")
    id: UUID | None = None
    title: str | None = None
    kind: str | None = None


class Heading(Reply):
    title: str
    level: int
    locator: Locator = Field(description="Covers the whole section, for `inspect`.")


class Contents(Page):
    uri: str | None = None
    document: Entry | None = None
    entries: list[Entry] = []
    outline: list[Heading] = []
    tables: list[Table] = []
    warnings: list[str] = []


def browse(caller: Caller, request: Browse) -> Contents:
    """A folder's entries, or a document's outline and tables. A path that fits several places lists them."""
    with reading(caller, request.space) as view:
        match _find_places(view, request.path or ""):
            case [place] if not place.endswith("/"):
                return _open_document(view, place, request)
            case places if request.tables:
                return Contents(**dict(page_tables(view, request, _is_in(places))))
            case [folder]:
                return _list_children(view, folder, request)
            case places:
                shown, cursor = _take_page(places, request)
                return Contents(entries=[_describe_place(view, place) for place in shown], cursor=cursor)


def _find_places(view: View, path: str) -> list[str]:
    """The addresses that the path may mean."""
    with suppress(ValueError):
        return [find_artifact(view, UUID(path)).uri]
    path = printable(path)
    if not path.strip("/"):
        return _find_tops(view)
    is_address = "://" in path
    ending = path.rstrip("/") if is_address else "/" + quote(posixpath.normpath(path).strip("/"))
    address = t.Artifact.uri + "/"
    found_at = func.strpos(address, f"{ending}/")
    place = func.left(t.Artifact.uri, found_at + len(ending))
    places = sorted(view.db.scalars(select(place).where(_is_listed(view), found_at > 0).distinct()))
    if not places:
        raise NotFound(f"there is no folder or file {path}; `brain ls` shows what there is")
    exact = [place for place in places if path.startswith("/") and place.rstrip("/") == f"file://{ending}"]
    return exact or places


def _find_tops(view: View) -> list[str]:
    """For each kind of address, the deepest folder that holds all the files."""
    scheme = func.split_part(t.Artifact.uri, ":", 1)
    ends = select(func.min(t.Artifact.uri), func.max(t.Artifact.uri)).where(_is_listed(view)).group_by(scheme)
    return sorted(folder_of(commonprefix([first, last])) for first, last in view.db.execute(ends))  # noqa: RUF071


def _list_children(view: View, folder: str, request: Browse) -> Contents:
    child = func.substring(func.substr(t.Artifact.uri, len(folder) + 1), "^[^/]*/?").collate("C").label("child")
    children = select(child, func.count(), func.max(t.Artifact.time)).where(_is_listed(view), _is_in([folder]))
    if request.cursor:
        children = children.where(child > decode_cursor(request.cursor, str)[0])
    found = view.db.execute(children.group_by("child").order_by("child").limit(request.limit + 1)).all()
    shown = found[: request.limit]
    files = select(t.Artifact).where(among(t.Artifact.uri, (folder + name for name, _, _ in shown)))
    by_uri = {artifact.uri: _describe_file(artifact) for artifact in view.db.scalars(files)}
    entries = [
        by_uri.get(folder + name) or Entry(name=f"{name_of(name)}/", uri=folder + name, time=time, files=count)
        for name, count, time in shown
    ]
    return Contents(uri=folder, entries=entries, cursor=encode_cursor(shown[-1][0]) if found[request.limit :] else None)


def _open_document(view: View, uri: str, request: Browse) -> Contents:
    artifact = view.db.scalars(select(t.Artifact).where(t.Artifact.uri == uri)).one()
    sections, cursor = _take_page(outline_of(view, artifact), request)
    outline = [
        Heading(title=(artifact.title, *section.path)[-1], level=len(section.path) or 1, locator=section.span.locator)
        for section in sections
    ]
    return Contents(
        uri=uri,
        document=_describe_file(artifact),
        outline=outline,
        tables=[] if request.cursor else [table.describe() for table in tables_in(view, artifact)],
        warnings=artifact.notes + [note for part in readable_parts(view, artifact).values() for note in part.notes],
        cursor=cursor,
    )


def _describe_place(view: View, uri: str) -> Entry:
    """One of several places, which is named in full to tell it from the others."""
    name = printable(unquote(uri.removeprefix("file://")))
    if not uri.endswith("/"):
        artifact = view.db.scalars(select(t.Artifact).where(t.Artifact.uri == uri)).one()
        return _describe_file(artifact).model_copy(update={"name": name})
    below = select(func.count(), func.max(t.Artifact.time)).where(_is_listed(view), _is_in([uri]))
    count, time = view.db.execute(below).one()
    return Entry(name=name, uri=uri, time=time, files=count)


def _describe_file(artifact: t.Artifact) -> Entry:
    return Entry.model_validate(artifact)


def _take_page(items: list[T], request: Browse) -> tuple[list[T], str | None]:
    start = max(decode_cursor(request.cursor, int)[0], 0) if request.cursor else 0
    stop = start + request.limit
    return items[start:stop], encode_cursor(stop) if items[stop:] else None


def _is_listed(view: View) -> ColumnElement[bool]:
    return t.Artifact.parts.any(view.permits(t.Part)) & (t.Artifact.root != t.MANAGED)


def _is_in(places: list[str]) -> ColumnElement[bool]:
    files = among(t.Artifact.uri, places)
    return or_(files, *(t.Artifact.uri.startswith(place, autoescape=True) for place in places if place.endswith("/")))
