from datetime import UTC, datetime
from types import SimpleNamespace
from uuid import uuid4

import pytest

from brain.timeline.entries import read_entries
from tests.connectors.reading import Reading

ALERT, FIX = "The alert fired.", "3 hosts were restarted."


@pytest.mark.parametrize(
    "timeline",
    [
        f"- 23:40 {ALERT} Nobody saw it.\n- 00:15 - {FIX}",
        f"23:40:12 UTC: {ALERT}\n00:15:00 UTC: {FIX}",
        f"* **11:40 PM** {ALERT}\n* **12:15 AM** {FIX}",
        f"| Time (CEST) | Event |\n|-|-|\n| 2025-05-04 01:40 | {ALERT} |\n| 02:15 - 02:30 | {FIX} |",
        f"All times are UTC-5.\n\n### Saturday 3 May\n\n#### 18:40\n\n{ALERT}\n\n#### 19:15\n\n{FIX}",
        f"## May 3\n\n23:40\n{ALERT}\n\n## May 4\n\n0:15\n\n{FIX}",
        f"1. 2025-05-03T23:40Z {ALERT}\n2. 2025-05-04T00:15Z {FIX}",
    ],
)
def test_a_timeline_gives_the_same_entries_however_it_is_laid_out(timeline):
    text = f"# Outage\n\n09:00 is our busiest hour.\n\n## Timeline\n\n{timeline}\n\n## Actions\n\n- 9 May: add hosts\n"
    artifact = SimpleNamespace(written_at=datetime(2025, 5, 3, tzinfo=UTC))
    quotes = [
        SimpleNamespace(passage=passage, artifact=artifact, row=SimpleNamespace(id=uuid4()))
        for passage in Reading("outage.md", text).passages
    ]
    entries = [(f"{entry.time:%d %H:%M}", entry.text) for entry in read_entries(quotes)]
    assert entries == [("03 23:40", ALERT), ("04 00:15", FIX)]
