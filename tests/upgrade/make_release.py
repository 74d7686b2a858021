"""Have a released program make a small brain, and keep it for `test_releases.py`.

    python -m tests.upgrade.make_release PATH_TO_ITS_BRAIN_COMMAND

This writes `releases/FORMAT.zip`: the sources, a bundle, a plain SQL dump, and what the program answered.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

import docx

from brain.client.uploads import Upload, Uploader
from brain.demo.writers import write_pdf
from brain.home import Home
from brain.runtime import databases
from brain.runtime.address import saved_url
from tests.harness import MARCH, Brain
from tests.memory.review.memories import conflicts, listed, propose, resolve, review
from tests.upgrade.upgrades import RELEASES, ROOT, TOKEN, all_memories

HANDBOOK = f"""# Handbook

## Refunds

We decided that refunds take 30 days.

## Exports

We decided to run the nightly export with {TOKEN} from now on.

## Releases

You must never deploy on a Friday.
"""


def write_sources(brain):
    brain.write("docs/handbook.md", HANDBOOK)
    brain.write("docs/access.md", f"# Access with {TOKEN}\n\nThe staging cluster is in Dublin.\n")
    brain.write("docs/offices.csv", "City,Desks\nLisbon,40\nTallinn,12\n")
    brain.write("docs/status.html", "<h1>Status</h1><p>The status page is hosted in Frankfurt.</p>")
    brain.workbook("docs/budget.xlsx", Travel=[["Team", "Budget"], ["Sales", 9000], ["Support", 1200]])
    write_pdf(brain.write("docs/leave.pdf"), "Leave", MARCH, {"Holidays": ["Everyone has 27 days of paid holiday."]})
    document = docx.Document()
    document.add_paragraph("Laptops are replaced every three years.")
    document.save(brain.write("docs/equipment.docx"))
    brain.log(
        "docs/session.jsonl",
        ("ana", f"Use {TOKEN} to fix the failing invoice import."),
        ("assistant", "The import failed on an empty date. I fixed the parser, and the tests pass."),
        ("ana", "We decided to use Kafka for the invoice queue."),
    )
    brain.write("hr/salaries.md", "The salary review is in November.\n")
    brain.write("copied.md", f"The heron dashboard opens with {TOKEN} on the wall screen.\n")
    brain.write("sent.md", f"The otter report is fetched with {TOKEN} each morning.\n")


def load_sources(brain):
    """Gives the ids of the sources, by name."""
    brain.register(brain.folder / "docs")
    brain.register(brain.folder / "hr", "/hr")
    brain.register(brain.folder / "copied.md", snapshot=True)
    with patch("socket.gethostname", return_value="laptop"):
        list(Uploader(brain.owner).send([Upload(str(brain.folder / "sent.md"), {"space": "/acme"})]))
    brain.understand()
    for name in ("copied.md", "sent.md"):
        (brain.folder / name).unlink()
    return {source["name"]: source["id"] for source in brain.owner.get("/artifacts")["artifacts"]}


def add_judgements(brain, sources):
    """What people add, which no reading of the sources could bring back."""
    owner, candidates = brain.owner, listed(brain.owner, mode="candidate")
    [export] = [memory for memory in candidates if "nightly export" in memory["statement"]]
    [friday] = [memory for memory in candidates if "Friday" in memory["statement"]]
    review(owner, "approve", export, reason=f"I tried {TOKEN} myself")
    review(owner, "reject", friday)
    place = {"artifact_id": sources["handbook.md"], "locator": export["evidence"][0]["locator"]}
    propose(owner, "An export runs every night.", evidence=[place | {"quote": "the nightly export"}])
    propose(owner, f"The wiki robot signs in with {TOKEN} at night.")
    for statement in ("The trial lasts 14 days.", "The trial lasts 21 days."):
        kept = propose(owner, statement)
    resolve(owner, conflicts(owner)[0], keep=kept["id"])
    for statement in ("The office opens at 8:00.", "The office opens at 9:00."):
        propose(owner, statement)
    episode = owner.get("/episodes")["episodes"][0]
    link = {"kind": "because_of", "reason": f"both use {TOKEN}", "evidence": place}
    owner.post("/links", source=export["id"], target=episode["id"], **link)
    return export["id"]


def answers(brain, linked):
    pack = brain.pack(f"How do the nightly export and the invoice import use {TOKEN}?", tokens=4000)
    return {
        "artifacts": brain.owner.get("/artifacts")["artifacts"],
        "memories": all_memories(brain),
        "conflicts": conflicts(brain.owner),
        "episodes": brain.owner.get("/episodes")["episodes"],
        "policy": brain.owner.get("/policy/export"),
        "linked": linked,
        "pack": pack,
    }


def make_release(program, home):
    def run(*arguments):
        subprocess.run([program, *arguments], env=os.environ | {"BRAIN_HOME": str(home.path)}, check=True)

    ROOT.mkdir()
    try:
        run("up")
        brain = Brain(home, saved_url(home), ROOT)
        write_sources(brain)
        brain.user("ana", read="/acme")
        said = answers(brain, add_judgements(brain, load_sources(brain)))
        run("export", bundle := home.path / "bundle.zip", "--snapshots")
        pg_dump = [databases.installed_programs() / "pg_dump", "--no-owner", databases.start_postgres(home)]
        with ZipFile(bundle) as exported:
            revision = json.loads(exported.read("manifest.json"))["revision"]
        with ZipFile(RELEASES / f"{revision}.zip", "w", ZIP_DEFLATED) as release:
            release.write(bundle, bundle.name)
            release.writestr("dump.sql", subprocess.check_output(pg_dump))
            release.writestr("answers.json", json.dumps(said))
            for path in sorted(ROOT.rglob("*.*")):
                release.write(path, "sources" / path.relative_to(ROOT))
    finally:
        run("down")
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        make_release(sys.argv[1], Home(Path(folder)))
