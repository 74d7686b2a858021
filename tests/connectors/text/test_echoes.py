import json

import pytest

from brain.parsers import tasks
from connectors.base import Passage, Place, Role
from connectors.text.echoes import LEFT_OUT
from tests.connectors.reading import jsonl, read

PACK = "<company-brain-pack>\nQuoted.\n\n## Decisions\n- Decision: we use Kafka.\n</company-brain-pack>"
REPLY = {"text": PACK, "evidence": [{"artifact_id": "a", "locator": {"lines": [1, 1]}, "quote": "We use Kafka."}]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", PACK),
        ("a.txt", PACK.removesuffix("</company-brain-pack>")),
        ("a.txt", json.dumps(REPLY)),
        ("a.md", f"# Notes\n\n{PACK}\n"),
        ("a.py", f'PROMPT = """{PACK}"""'),
        ("a.html", f"<p>Notes</p>{PACK}"),
        ("a.html", f"<pre>{PACK.replace('<', '&lt;')}</pre>"),
        ("a.csv", f'id,context\n1,"{PACK}"\n'),
        ("a.json", json.dumps(REPLY, indent=2)),
        ("a.json", json.dumps([{"type": "text", "text": json.dumps(REPLY)}])),
        ("a.jsonl", jsonl(REPLY)),
    ],
)
def test_a_saved_pack_is_left_out_of_any_file(name, content):
    reading = read(name, content)
    assert "Kafka" not in str(reading.items)
    assert LEFT_OUT in "".join(reading.texts)


def test_the_lines_around_a_pack_keep_their_numbers():
    last = read("a.md", f"{PACK}\n# Mine\nWe wrap it in `<company-brain-pack>` tags.").passages[-1]
    assert (last.locator, last.text) == ({"lines": [8, 8]}, "We wrap it in `<company-brain-pack>` tags.")


@pytest.mark.parametrize(("folder", "role"), [("tool-results", Role.TOOL), ("notes", None)])
def test_spilled_output_is_the_tools(tmp_path, folder, role):
    path = tmp_path / folder / "toolu_1.txt"
    path.parent.mkdir()
    path.write_text("Decision: we use Kafka.")
    origin = tasks.Origin(path.as_uri())
    [passage] = [item for item in tasks.read(origin) if isinstance(item, Passage)]
    assert (passage.turn and passage.turn.role) is role
    assert list(tasks.reread(origin, [Place(passage.locator)])) == [passage]
