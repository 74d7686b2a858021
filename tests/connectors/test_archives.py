import io
import json
import stat
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from sqlalchemy import update

from brain.operations.upgrade import upgrade
from brain.store import tables as t
from brain.store.postgres import transaction
from connectors.base import Unreadable
from connectors.catalogue import name_reader
from connectors.containers import archive, members
from connectors.ignores import Pattern, reach_inside
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.reading import read
from tests.harness import eventually, quotes

PAGE = "Wiki/Leave 0123456789abcdef0123456789abcdef.md"


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return data.getvalue()


def test_each_member_is_read_by_its_own_connector():
    inner = zipped({PAGE: f"# Sick days\nCall by nine with {TOKEN}.", "Wiki/rates.csv": "Grade,Rate\nSenior,520\n"})
    reading = read("export.zip", zipped({"Part-1.zip": inner, ".env": "A=b", "__MACOSX/a.md": "x"}))
    page, *_, row = reading.passages
    assert page.locator == {"file": f"Part-1.zip/{PAGE}", "lines": [2, 2]}
    assert (page.heading, page.text) == ("Part-1.zip > Wiki/Leave.md > Sick days", "Call by nine with [secret].")
    assert (row.locator["rows"], row.text) == ([2, 2], "Grade: Senior | Rate: 520")
    assert {passage.locator["file"] for passage in reading.passages} == {page.locator["file"], row.locator["file"]}


def test_a_bad_member_fails_alone_and_is_named():
    deep = zipped({"b.zip": zipped({"c.zip": zipped({"deep.md": "Unseen"})})})
    files = {"a.zip": deep, "bomb.txt": "0" * 2**21, "broken.docx": "PK", "good.md": "Fine.", "song.mp3": "x"}
    reading = read("a.zip", zipped(files))
    assert "Unseen" not in reading.texts
    assert reading.texts[-1] == "Fine."
    notes = "\n".join(reading.notes)
    for cause in ("deep.md: not read, since it is nested", "200 times its size", "broken.docx: not", "song.mp3: not"):
        assert cause in notes


def test_nested_archives_share_one_limit(monkeypatch):
    monkeypatch.setattr(members, "MAX_UNPACKED_BYTES", 1500)
    inner = zipped({"a.txt": "word " * 200})
    reading = read("a.zip", zipped({"1.zip": inner, "2.zip": inner}))
    assert reading.notes == ["2.zip: a.txt: not read, since the nested files unpack to more than 0 MB"]


def test_ignore_files_in_an_archive_reach_its_members_and_theirs():
    inner = zipped({"pay.csv": "Ana,520", "open.md": "Open."})
    files = {
        ".brainignore": "pay.*\n/hr/",
        "a/.gitignore": "!pay.md",
        "a/pay.md": "Kept.",
        "hr/b.md": "x",
        "z.zip": inner,
    }
    reading = read("a.zip", zipped(files))
    assert reading.texts == ["Kept.", "Open."]
    assert reading.notes == [f"{name}left out: 1 file that an ignore rule names" for name in ("", "z.zip: ")]


@pytest.mark.parametrize(
    ("lines", "inside"),
    [
        (["*.pem", "build/", "!keep.pem"], ("/**/*.pem", "/**/build/", "!/**/keep.pem")),
        (["/old/a.zip/hr/", "/old/b.zip/it", "docs/pay.md", "**/x/y"], ("/hr/", "/**/x/y")),
        (["*", "!*.zip"], ("!/**/*.zip",)),
    ],
)
def test_a_folders_patterns_go_on_inside_an_archive(lines, inside):
    assert reach_inside(Path("/top/old/a.zip"), Pattern.parse(Path("/top"), lines)) == inside


def test_a_member_that_only_its_owner_may_read_is_left_out_unless_all_are_so():
    def entry(name, mode):
        info = ZipInfo(name)
        info.external_attr = (stat.S_IFREG | mode) << 16
        return info

    reading = read("a.zip", zipped({entry("a.md", 0o644): "Open.", entry("b.md", 0o600): "Mine."}))
    assert (reading.texts, reading.notes) == (["Open."], ["left out: 1 file that only the owner may read"])
    assert read("a.zip", zipped({entry("b.md", 0o600): "Mine."})).texts == ["Mine."]


def test_a_slack_export_names_its_people():
    users = [{"id": "U1", "name": "ana", "profile": {"real_name": "Ana Berg"}}, {"id": "U2", "name": "bo"}]
    day = [{"type": "message", "ts": "1700000001.1", "user": "U1", "text": "Ask <@U2>."}]
    files = {"export/general/day.json": json.dumps(day), "export/users.json": json.dumps(users)}
    message = read("a.zip", zipped(files)).passages[0]
    assert (message.turn.speaker, message.text) == ("Ana Berg", "Ask @bo.")


def test_a_notion_database_is_read_once():
    name = f"Export-{'0' * 36}/Rates {'a' * 32}"
    inner = zipped({f"{name}.csv": "Grade,Rate\nSenior,520", f"{name}_all.csv": "Grade,Rate\nSenior,520"})
    _, row = read("a.zip", zipped({f"Export-{'0' * 36}-Part-1.zip": inner})).passages
    assert row.heading == "Rates.csv > Grade | Rate"


def test_an_archive_with_nothing_to_read_is_cited_by_name():
    assert read("songs.zip", zipped({"a.mp3": "x"})).texts == ["songs.zip"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.md": "Text"})[:-10], "damaged or cut short"),
        (zipped({"a.md": "x" * 2000}), "unpacks to more than"),
        (zipped({"manifest.json": "{}", "tables/artifacts.tsv": ""}), "brain export"),
    ],
    ids=["cut", "large", "bundle"],
)
def test_a_bad_archive_names_its_cause(content, cause, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(Unreadable, match=cause):
        read("a.zip", content)


def test_members_are_found_inspected_and_remembered(brain):
    day = [{"type": "message", "ts": "1700000001.1", "user": "U1", "text": "We decided to run the queues on Kafka."}]
    mail = "From: ada@example.com\nSubject: Fax\n\nWe decided to drop the fax line.\n\n> We decided to buy a telex.\n"
    files = {
        "a.md": "Date: 2019-05-01\n\nBadges are blue.",
        "b.md": "Lanyards are green.",
        "general/day.json": json.dumps(day),
    }
    files |= {
        "fax.eml": mail,
        "rates.xlsx": brain.workbook("rates.xlsx", Rates=[["Grade", "Rate"], ["Senior", 520]]).read_bytes(),
    }
    id = brain.load(brain.write("export.zip", zipped(files)))
    for query, quote in [("lanyards", "Lanyards are green."), ("senior rate", "Grade: Senior | Rate: 520")]:
        found = brain.search(query)
        assert quotes(found)[0] == quote
        assert not found[0]["time"].startswith("2019")
        assert brain.owner.post("/inspect", artifact_id=id, locator=found[0]["locator"])["quote"] == quote
    assert "b.md, line 1" in brain.pack("what colour are lanyards?")["text"]
    statements = sorted(memory["statement"] for memory in brain.owner.get("/memories")["memories"])
    assert statements == ["We decided to drop the fax line.", "We decided to run the queues on Kafka."]
    episodes = brain.owner.get("/episodes")["episodes"]
    assert {episode["locator"]["file"] for episode in episodes} == {"fax.eml", "general/day.json"}

    with transaction() as db:  # as a version that had no reader for archives left it
        db.execute(update(t.Artifact).values(status=t.Status.UNSUPPORTED, kind="other", reader=name_reader()))
    upgrade()
    eventually(lambda: brain.owner.get(f"/artifacts/{id}")["status"] == "ready")
    assert brain.owner.get(f"/artifacts/{id}")["kind"] == "document"

    brain.write(".brainignore", "b.md")
    brain.load(brain.folder)
    assert "Lanyards are green." not in quotes(brain.search("lanyards"))
    assert "Grade: Senior | Rate: 520" in quotes(brain.search("senior rate"))
    assert brain.owner.get(f"/artifacts/{id}")["notes"] == ["left out: 1 file that an ignore rule names"]
