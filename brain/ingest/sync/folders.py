"""The registered folders, and which of them the schedule keeps in step."""

from pydantic import Field
from sqlalchemy import select

from brain import addresses
from brain.access.caller import Caller
from brain.access.rights import Rights
from brain.access.transactions import command, reading
from brain.errors import NotFound
from brain.messages import Listing, Page, Reply, Request
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from policies.facts import Action


class Folder(Reply):
    uri: str
    space: str
    watched: bool
    snapshot: bool
    trouble: str | None = Field(description="Why its last sync failed.")


class Folders(Page):
    folders: list[Folder]


class Watch(Request):
    uri: str
    watched: bool = True


def list_folders(caller: Caller, request: Listing) -> Folders:
    with reading(caller, request.space) as view:
        rows, cursor = page(view.db, view.select(t.Folder), request, t.Folder.uri)
        return Folders(folders=[_describe(row, view.rights) for row in rows], cursor=cursor)


def watch(caller: Caller, request: Watch) -> Folder:
    with command(caller) as change:
        uri = addresses.folder_uri(request.uri)
        writable = among(t.Folder.scope_id, change.rights.permitted(caller, Action.WRITE))
        if (folder := change.db.scalar(select(t.Folder).where(t.Folder.uri == uri, writable))) is None:
            raise NotFound(f"{uri} is not a registered folder that you may write")
        if folder.watched != request.watched:
            folder.watched = request.watched
            change.record("watch", folder=folder.id, watched=request.watched)
        return _describe(folder, change.rights)


def _describe(row: t.Folder, rights: Rights) -> Folder:
    space = rights.scopes[row.scope_id].space
    return Folder(uri=row.uri, space=space, watched=row.watched, snapshot=row.snapshot, trouble=row.trouble)
