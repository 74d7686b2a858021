"""The files that one Google account can see, in its own drive, shared with it, and in its shared drives.

A listing follows Drive's log of changes. It lists everything where a folder has changed, since the log may not tell of
the files below it, and also once a day.
"""

import json
import mimetypes
import time
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import takewhile

from connectors.base import Unreadable
from connectors.catalogue import format_for
from connectors.sources.base import Content, Entry, Listing
from connectors.sources.client import MAX_BYTES, Json, Params, Refused, escape
from connectors.sources.drive.client import NEXT_PAGE, DirectoryClient, DriveClient
from connectors.sources.drive.exports import EXPORTS
from connectors.sources.drive.sharing import Sharing
from connectors.sources.errors import Denied, Missing
from connectors.sources.permissions import Permissions
from connectors.sources.service import (
    GONE,
    Service,
    expect_shapes,
    fail_as_whole,
    keep_on_failure,
    make_file_path,
    make_stamp,
    try_readers,
)
from connectors.text.dates import parse_time

FOLDER = "application/vnd.google-apps.folder"
RELIST_SECONDS = 86400
MAX_DEPTH = 100

_FIELDS = (
    "id,name,mimeType,parents,permissionIds,trashed,size,md5Checksum,version,createdTime,modifiedTime,webViewLink,"
    "owners(displayName),lastModifyingUser(displayName)"
)
_ALL_DRIVES = {"supportsAllDrives": True, "includeItemsFromAllDrives": True, "pageSize": 1000}
_MEDIA_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine


class DriveSource(Service):
    """An address is the file's id."""

    default_url = "https://www.googleapis.com/drive/v3"
    narrowed_by = "folders or shared drives"
    client_class = DriveClient

    @fail_as_whole()
    def check(self) -> None:
        self.client.get("about", {"fields": "user"})
        if self.config.only:
            folders, _ = self._list_files("id,name", f"mimeType = '{FOLDER}' and trashed = false")
            self.require_narrowing([*folders.values(), *self._list_drives()], _name_folder)

    @fail_as_whole()
    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """The cursor has the place in the log, the time of the last whole listing, and the folders that were chosen."""
        token, listed, followed = json.loads(cursor) if cursor else (None, 0, [])
        if token and time.time() - listed < RELIST_SECONDS and (found := self._list_changes(token)):
            changes, token = found
            listing = Listing()
            listing.cursor = json.dumps([token, listed, self._add_files(listing, changes, followed)])
            listing.deleted = {key for key in changes if key not in listing.entries and key not in listing.failures}
            return listing
        token = None
        with suppress(Missing):  # taken first, so that the log covers what changes during the listing
            token = self.client.get("changes/startPageToken", {"supportsAllDrives": True})["startPageToken"]
        files, is_complete = self._list_files(_FIELDS)
        listing = Listing(is_complete=is_complete)
        followed = self._add_files(listing, files, followed)
        if not is_complete:
            listing.problems.append("Drive gave only a part of its files; the next sync asks again")
        listing.cursor = json.dumps([token if is_complete and not listing.failures else None, time.time(), followed])
        return listing

    @expect_shapes()
    def read(self, address: str) -> Content:
        file, path = self._read_file(address), f"files/{escape(address)}"
        if export := EXPORTS.get(file["mimeType"]):
            data = export.read(lambda media_type: self.client.send(f"{path}/export", {"mimeType": media_type}).data)
        elif int(file.get("size", 0)) > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 2**20} MB")
        else:
            data = self.client.send(path, {"alt": "media", "supportsAllDrives": True}).data
        return Content(data, _make_stamp(file))

    @expect_shapes()
    def read_stamp(self, address: str) -> str:
        return _make_stamp(self._read_file(address))

    @fail_as_whole()
    def read_permissions(self, addresses: Collection[str]) -> Permissions:
        files, _ = self._list_files("id,parents,hasAugmentedPermissions,permissions(*)")
        url = f"{self.url.removesuffix('/drive/v3')}/admin/directory/v1"
        with closing(DirectoryClient(url, self.config, self.deadline)) as directory:
            sharing = Sharing(self.client, directory)
            readers = dict.fromkeys(addresses, GONE)
            for address in files.keys() & readers.keys():
                readers[address] = try_readers(sharing.read_readers, "its sharing", files[address])
        return sharing.gather(readers)

    def _list_changes(self, token: str) -> tuple[dict[str, Json], str] | None:
        """The changed files and the next token, or None if the log does not tell enough."""
        fields = f"nextPageToken,newStartPageToken,changes(changeType,fileId,removed,file({_FIELDS}))"
        params = {**_ALL_DRIVES, "pageToken": token, "fields": fields}
        try:
            pages = list(self.client.read_pages("changes", params, NEXT_PAGE))
        except (Refused, Missing):  # the token is too old, or another account's
            return None
        files = {}
        for change in (change for page in pages for change in page.json["changes"]):
            # Nothing says whether what was removed was a folder.
            if change.get("changeType") == "drive" or change.get("removed") or change["file"]["mimeType"] == FOLDER:
                return None
            files[change["fileId"]] = change["file"]
        return files, pages[-1].json["newStartPageToken"]

    def _list_files(self, fields: str, query: str = "trashed = false") -> tuple[dict[str, Json], bool]:
        """The files by id, and whether that is all. Each drive is asked alone, as a search of all may stop short."""
        params = {**_ALL_DRIVES, "q": query, "fields": f"nextPageToken,incompleteSearch,files({fields})"}
        corpora: list[Params] = [{"corpora": "user"}]
        corpora += [{"corpora": "drive", "driveId": drive["id"]} for drive in self._list_drives()]
        files: dict[str, Json] = {}
        is_complete = True
        for corpus in corpora:
            for page in self.client.read_pages("files", {**params, **corpus}, NEXT_PAGE):
                files |= {file["id"]: file for file in page.json["files"]}
                is_complete &= not page.json.get("incompleteSearch")
        return files, is_complete

    def _list_drives(self) -> Iterator[Json]:
        return self.client.list_all("drives", {"pageSize": 100}, "drives", NEXT_PAGE)

    def _add_files(self, listing: Listing, files: dict[str, Json], followed: list[str]) -> list[str]:
        """Returns `followed`, with the folders that the narrowing has now chosen."""
        chosen = set(followed)
        folders = files | {drive["id"]: drive for drive in self._list_drives()} if files else {}
        for file_id, file in files.items():
            with keep_on_failure(listing, file_id, f"the file {file_id}"):
                suffix = _choose_suffix(file)
                if suffix is None or file.get("trashed"):
                    continue
                above = self._find_folders(file, folders)
                within = self.narrow(above, _name_folder, followed) if self.config.only else []
                chosen.update(folder["id"] for folder in within)
                if within or not self.config.only:
                    listing.add(_describe(file, _name_visible_folders(file, above), suffix))
        return sorted(chosen)

    def _find_folders(self, file: Json, known: dict[str, Json]) -> list[Json]:
        """Those above the file that the token sees, from the top. `known` gains those that have to be asked for."""
        above: list[Json] = []
        while file.get("parents") and len(above) < MAX_DEPTH:
            parent = file["parents"][0]
            if parent not in known:
                try:
                    known[parent] = self._read_file(parent)
                except (Missing, Denied):
                    known[parent] = None
            if not (file := known[parent]):
                break
            above.insert(0, file)
        return above

    def _read_file(self, file_id: str) -> Json:
        file = self.client.get(f"files/{escape(file_id)}", {"fields": _FIELDS, "supportsAllDrives": True})
        if file.get("trashed"):
            raise Missing("it is in the bin")
        return file


def _choose_suffix(file: Json) -> str | None:
    """What its name needs for a connector to read it, or None if none does."""
    if export := EXPORTS.get(file["mimeType"]):
        return export.suffix
    if file["mimeType"].startswith("application/vnd.google-apps."):
        return None
    suffixes = ("", _MEDIA_TYPES.guess_extension(file["mimeType"], strict=False) or "")
    return next((suffix for suffix in suffixes if format_for(file["name"] + suffix, None)), None)


def _name_visible_folders(file: Json, above: list[Json]) -> list[str]:
    """Drive does not show the names of its folders to someone who was given only the file, so neither may its path."""
    grants = set(file.get("permissionIds", []))
    visible = takewhile(lambda folder: grants and grants <= set(folder.get("permissionIds", [])), reversed(above))
    return [folder["name"] for folder in visible][::-1]


def _describe(file: Json, folders: list[str], suffix: str) -> Entry:
    author = next(iter(file.get("owners", [])), file.get("lastModifyingUser", {}))
    return Entry(
        id=file["id"],
        address=file["id"],
        path=make_file_path(*folders, file["name"] + suffix),
        stamp=_make_stamp(file),
        url=file.get("webViewLink"),
        title=file["name"] if file["mimeType"] in EXPORTS else None,
        author=author.get("displayName"),
        created=parse_time(file.get("createdTime")),
        modified=parse_time(file.get("modifiedTime")),
        size=int(file.get("size", 0)),
    )


def _make_stamp(file: Json) -> str:
    """Google's own documents have no checksum."""
    return file.get("md5Checksum") or make_stamp(file.get("version"), file["modifiedTime"], file.get("size"))


def _name_folder(folder: Json) -> list[str]:
    return [folder["id"], folder["name"]]
