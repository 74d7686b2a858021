"""An export never drops the only copy of a file unasked."""

import pytest

from brain.client.uploads import Upload, Uploader
from tests.harness import quotes
from tests.ingest.states import HERON
from tests.operations.test_bundles import start_afresh


def test_the_snapshot_of_a_deleted_file_stops_a_default_export_and_survives_if_chosen(brain):
    brain.load(original := brain.write("copied.md", HERON), snapshot=True)
    assert not brain.cli_json("export", "whole.zip")["rows"]["snapshots"]

    original.unlink()
    refusal = brain.cli("export", "brain.zip", status=1).stderr
    assert original.as_uri() in refusal
    assert "--no-snapshots" in refusal
    assert not (brain.folder / "brain.zip").exists()
    assert "Snapshots left out: 1" in brain.cli("export", "without.zip", "--no-snapshots").stderr

    brain.cli("export", "brain.zip", "--snapshots")
    start_afresh(brain)
    brain.cli("import", "brain.zip")
    assert quotes(brain.search("heron")) == [HERON]


@pytest.mark.parametrize("fate", ["changed", "uploaded"])
def test_so_does_any_snapshot_that_its_original_cannot_replace(brain, fate):
    original = brain.write("copied.md", HERON)
    if fate == "changed":
        brain.load(original, snapshot=True)
        original.write_text("Something else.")
    else:
        list(Uploader(brain.owner).send([Upload(str(original), {"space": "/acme"}, [])]))
    assert "only copy" in brain.cli("export", "brain.zip", status=1).stderr
