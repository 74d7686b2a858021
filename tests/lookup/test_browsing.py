import pytest

from brain.errors import NotFound

GUIDE = """# Travel

Book early.

## Trains

Go second class.

### Sleepers

A berth is allowed.

## Planes

Fly only above 700 km.

| Class | Limit |
|---|---|
| Economy | $900 |
"""


def test_a_reader_goes_from_a_folder_to_an_outline_to_a_section_and_its_neighbours(brain):
    brain.write("office/100% rules/guide.md", GUIDE)
    brain.write("office/notes.txt", "The kettle is new.")
    brain.register(brain.folder / "office")
    brain.load(brain.write("office/board/pay.md", "Pay rises."), classification="confidential")
    ana = brain.user("ana", read="/acme")

    top = ana.get("/browse", limit=1)
    entries = top["entries"] + ana.get("/browse", path="office", cursor=top["cursor"])["entries"]
    assert [(entry["name"], entry["files"]) for entry in entries] == [("100% rules/", 1), ("notes.txt", None)]
    with pytest.raises(NotFound, match="no folder or file board"):
        ana.get("/browse", path="board")
    [guide] = brain.cli_json("ls", "office/100% rules")["entries"]
    assert (guide["title"], bool(guide["time"])) == ("Travel", True)

    opened = brain.call_tool("brain_browse", ana, path=guide["id"]).structured_content
    outline = [(heading["level"], heading["title"]) for heading in opened["outline"]]
    assert outline == [(1, "Travel"), (2, "Trains"), (3, "Sleepers"), (2, "Planes")]
    assert opened["tables"] == ana.get("/browse", path="office", tables=True)["tables"] != []

    def read(locator, **options):
        return ana.post("/inspect", artifact_id=guide["id"], locator=locator, **options)["quote"]

    trains = read(opened["outline"][1]["locator"])
    assert ("second class" in trains, "berth" in trains, "700" in trains) == (True, True, False)
    assert read({"lines": [7, 7]}, section=True) == trains
    around = read({"lines": [11, 11]}, before=1, after=1)
    assert ("Book" in around, around.startswith("Go second"), "700" in around) == (False, True, True)
