import io
import json
from datetime import datetime
from urllib.parse import parse_qsl

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from openpyxl import Workbook

from connectors.base import Unreadable
from connectors.sources.drive.exports import WORKBOOK
from connectors.sources.errors import BadCredentials
from tests.sources.mirror import Mirror, count_calls
from tests.sources.servers import Reply

GOOGLE = "application/vnd.google-apps."


class Drive:
    """One account's files, two to a page, with a log of changes."""

    def __init__(self, fake):
        self.fake, self.files, self.log, self.is_incomplete = fake, {}, [], False
        fake.routes |= {
            "/drive/v3/about": {},
            "/drive/v3/drives": {"drives": [{"id": "team", "name": "Team"}]},
            "/drive/v3/files": self.list_files,
            "/drive/v3/changes/startPageToken": lambda _: {"startPageToken": str(len(self.log))},
            "/drive/v3/changes": self.list_changes,
        }

    def put(self, key, text="", kind="document", **fields):
        file = {"id": key, "name": key, "mimeType": GOOGLE + kind, "modifiedTime": "2026-03-01T09:00:00Z"}
        file["permissionIds"] = ["ann"]
        self.files[key] = file = (
            file | {"version": str(len(self.log)), "webViewLink": f"https://docs.test/{key}"} | fields
        )
        self.log.append({"fileId": key, "file": file})
        self.fake.routes |= {f"/drive/v3/files/{key}": file, f"/drive/v3/files/{key}/export": text.encode()}

    def list_files(self, call):
        files = [file for file in self.files.values() if file.get("driveId") == call.query.get("driveId")]
        start = int(call.query.get("pageToken", 0))
        more = {"nextPageToken": str(start + 2)} if start + 2 < len(files) else {}
        return {"files": files[start : start + 2], "incompleteSearch": self.is_incomplete, **more}

    def list_changes(self, call):
        return {"changes": self.log[int(call.query["pageToken"]) :], "newStartPageToken": str(len(self.log))}


def refuse(reason):
    return Reply({"error": {"errors": [{"reason": reason}]}}, 403)


def grant(kind, name=None, **fields):
    return {"type": kind, "role": "reader", "emailAddress": f"{name}@oak.test", **fields}


@pytest.fixture
def drive(fake):
    return Drive(fake)


@pytest.fixture
def mirror(fake):
    return Mirror("drive", f"{fake.url}/drive/v3")


def list_paths(mirror):
    return {key: entry.path for key, entry in mirror.entries.items()}


def test_edits_moves_and_deletions_follow_the_log(fake, drive):
    mirror = Mirror("drive", f"{fake.url}/drive/v3", only=("team",))
    drive.put("hr", kind="folder", parents=["team"], driveId="team")
    for key in ("a", "b", "c"):
        drive.put(key, f"Old {key}.", parents=["hr"], driveId="team")
    drive.put("outside", "Elsewhere.")
    drive.put("film", mimeType="video/mp4", parents=["hr"], driveId="team")
    mirror.sync()
    assert list_paths(mirror) == {key: f"hr/{key}.md" for key in "abc"}
    drive.put(
        "a", "New a.\n\n[image1]: <data:image/png;base64,AAAA>", name="Pay/2026", parents=["team"], driveId="team"
    )
    drive.put("b", trashed=True, parents=["hr"], driveId="team")
    assert not mirror.sync().is_complete
    assert (list_paths(mirror), mirror.text()) == ({"a": "Pay-2026.md", "c": "hr/c.md"}, "New a.\nOld c.")
    drive.put("hr", kind="folder")
    mirror.sync()
    assert list(mirror.entries) == ["a"]


def test_a_folder_that_was_chosen_by_name_is_followed_through_a_rename(fake, drive):
    mirror = Mirror("drive", f"{fake.url}/drive/v3", only=("Pay",))
    drive.put("a", parents=["f"])
    for name in ("Pay", "Wages"):
        drive.put("f", kind="folder", name=name)
        mirror.sync()
        assert list_paths(mirror) == {"a": f"{name}/a.md"}


def test_a_path_names_no_folder_that_a_reader_of_the_file_cannot_see(drive, mirror):
    drive.put("layoffs", kind="folder")
    drive.put("plans", kind="folder", parents=["layoffs"], permissionIds=["ann", "bob"])
    for key, readers in {"a": ["ann"], "b": ["ann", "bob"], "c": ["ann", "cy"], "d": []}.items():
        drive.put(key, parents=["plans"], permissionIds=readers)
    mirror.sync()
    assert list(list_paths(mirror).values()) == ["layoffs/plans/a.md", "plans/b.md", "c.md", "d.md"]


def test_a_sync_with_nothing_changed_makes_one_call(fake, drive, mirror):
    for number in range(9):
        drive.put(str(number), "Text.")
    mirror.sync()
    assert count_calls(fake, lambda: mirror.sync(thorough=True)) == 1


def test_a_partial_listing_retires_nothing_and_a_lost_log_lists_again(fake, drive, mirror):
    drive.put("a", "Text.")
    mirror.sync()
    fake.routes["/drive/v3/changes"] = Reply({}, 400)
    drive.files, drive.is_incomplete = {}, True
    assert mirror.sync().problems
    assert list(mirror.entries) == ["a"]
    drive.is_incomplete = False
    mirror.sync()
    assert mirror.entries == {}


def test_a_spreadsheet_gives_every_sheet_and_the_same_bytes_each_time(fake, drive, mirror):
    def export(call):
        workbook, saved = Workbook(), io.BytesIO()
        workbook.properties.created = datetime.fromisoformat(f"2026-03-{len(fake.calls):02}")
        for row in (["Band", "Pay"], ["Four", 90]):
            (workbook["Bands"] if "Bands" in workbook else workbook.create_sheet("Bands")).append(row)
        workbook.save(saved)
        return saved.getvalue()

    drive.put("a", kind="spreadsheet")
    fake.routes["/drive/v3/files/a/export"] = export
    mirror.sync()
    assert mirror.find("Four")[1].part == "Bands"
    with mirror.open() as source:
        assert source.read("a") == mirror.contents["a"]


def test_an_export_that_is_too_large_is_one_bad_item_and_a_limit_is_waited_out(fake, drive, mirror):
    too_large, replies = refuse("exportSizeLimitExceeded"), [refuse("userRateLimitExceeded"), b"Band,Pay\nFour,=1+1\n"]
    drive.put("sheet", kind="spreadsheet")
    fake.routes["/drive/v3/files/sheet/export"] = lambda call: (
        too_large if call.query["mimeType"] == WORKBOOK else replies.pop(0)
    )
    mirror.sync()
    assert mirror.find("=1+1")[1].part == "First sheet"
    drive.put("document")
    fake.routes["/drive/v3/files/document/export"] = too_large
    with mirror.open() as source, pytest.raises(Unreadable, match="10 MB"):
        source.read("document")


@pytest.mark.parametrize(
    ("grants", "readers"),
    [
        ([grant("user", "Ann", role="owner"), grant("group", "hr")], {"ann", "bob"}),
        ([grant("group", "unlisted"), grant("user", "cy", role="stranger"), grant("robot", "dee")], set()),
        ([grant("user", "ann", expirationTime="2020-01-01T00:00:00Z"), grant("user", "bob", view="metadata")], set()),
        ([grant("user", "ann", expirationTime="2999-01-01T00:00:00Z"), grant("user", "bob", deleted=True)], {"ann"}),
        ([grant("domain", domain="oak.test", allowFileDiscovery=False), grant("anyone")], set()),
        ([grant("domain", domain="oak.test", allowFileDiscovery=True)], {"ann", "bob", "cy", "dee"}),
        ([grant("domain", domain="elm.test", allowFileDiscovery=True)], set()),
    ],
)
def test_readers_are_the_union_of_the_grants_that_let_read(fake, drive, mirror, grants, readers):
    members = [
        {"type": "USER", "email": "bob@oak.test"},
        {"type": "USER", "email": "cy@oak.test", "status": "SUSPENDED"},
    ]
    fake.routes["/admin/directory/v1/groups/hr@oak.test/members"] = {"members": members}
    drive.put("a", "Raises.", permissions=grants)
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Raises.") == readers


def test_the_files_of_a_shared_drive_are_asked_about_once_for_each_folder(fake, drive, mirror):
    for key, name in [("a", "ann"), ("b", "ann"), ("c", "bob"), ("d", None)]:
        drive.put(key, f"Text {key}.", parents=["team"], driveId="team", hasAugmentedPermissions=name != "ann")
        fake.routes[f"/drive/v3/files/{key}/permissions"] = (
            {"permissions": [grant("user", name)]} if name else refuse("no")
        )
    mirror.sync()
    mirror.read_permissions()
    assert [mirror.readers_of(f"Text {key}.") for key in "abcd"] == [{"ann"}, {"ann"}, {"bob"}, set()]
    assert sum(call.path.endswith("/permissions") for call in fake.calls) == 3


def test_a_service_account_trades_its_key_for_a_token(fake, drive):
    private = rsa.generate_private_key(65537, 2048)
    pem = private.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    key = {
        "type": "service_account",
        "client_email": "brain@oak.test",
        "private_key": pem.decode(),
        "token_uri": f"{fake.url}/token",
    }

    def trade(call):
        claims = jwt.decode(
            dict(parse_qsl(call.body.decode()))["assertion"], private.public_key(), ["RS256"], audience=key["token_uri"]
        )
        return {"access_token": "traded"} if claims["sub"] == "ann@oak.test" else Reply({}, 400)

    fake.routes["/token"] = trade
    Mirror("drive", f"{fake.url}/drive/v3", json.dumps(key, indent=2), user="ann@oak.test").sync()
    assert [call.headers["Authorization"] for call in fake.calls[:3]] == [None, "Bearer traded", "Bearer traded"]
    for token, user in [(json.dumps(key), "bob@oak.test"), (json.dumps(key | {"private_key": "x"}), None), ("{", None)]:
        with pytest.raises(BadCredentials):
            Mirror("drive", f"{fake.url}/drive/v3", token, user=user).sync()
