"""The manual's example, installed as another package would be."""

import re
from pathlib import Path

import pytest

from connectors.sources.errors import Misconfigured
from connectors.sources.kinds import load_kind
from tests.sources.mirror import Mirror

MANUAL = Path(__file__).parents[2] / "docs/reference/live-sources.md"


@pytest.fixture(autouse=True)
def _installed(tmp_path, monkeypatch):
    (tmp_path / "acme_notes.py").write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    (record := tmp_path / "acme_notes-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: acme-notes\nVersion: 1\n")
    points = [
        "notes = acme_notes:Notes",
        "broken = acme_notes:Absent",
        "other = acme_notes:Entry",
        "git = acme_notes:Notes",
    ]
    (record / "entry_points.txt").write_text("\n".join(["[company_brain.sources]", *points]))
    monkeypatch.syspath_prepend(tmp_path)


def test_the_example_lists_reads_and_permits(fake):
    note = {"id": "1", "notebook": "hr", "title": "Pay", "etag": "a", "url": "https://oak.test/1", "text": "In May."}
    fake.routes |= {"/notes": {"notes": [note | {"readers": ["Ann@oak.test"]}]}, "/notes/1": note}
    mirror = Mirror("notes", fake.url, only=("hr",))
    with mirror.open() as source:
        source.check()
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("In May.") == {"ann"}


@pytest.mark.parametrize(
    ("kind", "cause"), [("broken", "reinstall"), ("other", "not a LiveSource"), ("git", "several")]
)
def test_a_package_that_cannot_be_used_is_named(kind, cause):
    with pytest.raises(Misconfigured, match=cause):
        load_kind(kind)
