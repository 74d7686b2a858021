import pytest

from brain.errors import Forbidden, NotFound
from brain.ingest.pipeline import run_job
from brain.jobs.queue import MOST_ATTEMPTS
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import eventually
from tests.ingest.states import HERON, sql


def problems(client):
    return {each["kind"]: each for each in client.get("/health")["problems"]}


def exhaust(id):
    """As if a worker had died on the file at each attempt."""
    with transaction() as db:
        db.merge(t.Job(id=id, stage=t.Stage.INDEX, state=t.JobState.QUEUED, attempts=MOST_ATTEMPTS))
    run_job(id)
    eventually(lambda: sql(f"SELECT 1 FROM jobs WHERE id = '{id}' AND state = 'failed'"))


def test_health_counts_what_is_held_and_its_remedies_mend_what_is_wrong(brain):
    rule = "We decided that refunds take 30 days."
    gone, edited = brain.write("docs/gone.md", HERON), brain.write("docs/edited.md", rule)
    brain.register(brain.write("copy.md", "Kept."), snapshot=True)
    brain.load(gone.parent)
    brain.owner.post("/memories", statement="Deploys are on Tuesday.", space="/acme")
    report = brain.owner.get("/health")
    assert report["healthy"]
    assert [report["counts"][name] for name in ("sources", "passages", "episodes", "memories")] == [3, 4, 0, 2]
    assert report["bytes"] == {"referenced": len(HERON + rule), "copied": 5, "managed": 23}
    assert report["system"]["jobs"] == {"queued": 0, "running": 0, "done": 3, "failed": 0}

    gone.unlink()
    brain.load(brain.write("torn.pdf", "torn"))
    edited.write_text("Refunds are instant.")
    brain.register(brain.write("new.md", "New."))
    found = problems(brain.owner)
    assert {kind: [each["uri"].rpartition("/")[2] for each in found[kind]["examples"]] for kind in found} == {
        "missing": ["gone.md"],
        "invalid": ["torn.pdf"],
        "changed": ["edited.md"],
        "pending": ["new.md"],
    }
    assert brain.owner.get("/health")["broken_references"] == 2
    assert "Mend it with: brain understand\n" in brain.cli("health", status=1).stdout

    brain.understand()
    for kind in ("missing", "invalid"):
        brain.owner.delete(f"/artifacts/{found[kind]['examples'][0]['id']}")
    assert brain.owner.get("/health")["healthy"]


def test_failed_jobs_are_listed_and_retried_by_those_who_may(brain):
    ours, theirs = (brain.register(brain.write(f"{name}.md", HERON), f"/{name}")[0]["id"] for name in "ab")
    exhaust(ours)
    exhaust(theirs)
    reader, writer = brain.user("reader", read="/a"), brain.user("writer", read="/a", write="/a")
    [job] = reader.get("/jobs")["jobs"]
    assert (job["id"], job["name"], job["state"]) == (ours, "a.md", "failed")
    assert "worker died" in job["error"]
    report = reader.get("/health")
    assert (report["failed_jobs"], report["broken_references"], report["system"]) == (1, 0, None)
    assert problems(reader)["failed"]["remedy"] == "brain jobs retry"

    assert reader.post("/jobs/retry")["queued"] == 0
    with pytest.raises(Forbidden):
        writer.as_agent("helper").post("/jobs/retry")
    with pytest.raises(NotFound, match="no failed job"):
        writer.post("/jobs/retry", ids=[theirs])
    assert "Understood 1 file" in brain.cli("jobs", "retry", BRAIN_TOKEN=writer.token).stdout
    assert reader.get("/health")["healthy"]
    assert [job["id"] for job in brain.cli_json("jobs")["jobs"]] == [theirs]
    assert brain.owner.get("/audit", event="retry")["entries"][0]["artifacts"] == [ours]
