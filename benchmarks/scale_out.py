"""Two APIs and two workers on one database and bucket: `python -m benchmarks.scale_out SET [--copies N]`.

One group of the set is loaded and searched while the brain is idle. Then copies of the whole set become a backlog in
another space, and the same searches must give the same results. It exits with an error if a check fails.
"""

import argparse
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.bench import seconds_of
from benchmarks.cluster import WORKERS, Cluster, running
from benchmarks.labelled import questions_of
from brain.client import Client
from brain.client.transport import Json

SETTLED, BULK = "/settled", "/bulk"


@dataclass(frozen=True)
class Round:
    """Every question, put to one API and then the other."""

    seconds: list[float]
    results: list[list[Json]]

    def __str__(self) -> str:
        slow = quantiles(self.seconds, n=20, method="inclusive")[-1]
        return f"{len(self.seconds)}, median {median(self.seconds) * 1000:.0f} ms, 95th percentile {slow * 1000:.0f} ms"


def show(cluster: Cluster, folder: Path, *, copies: int, sample: int) -> None:
    labelled = questions_of(folder)
    questions = [question.text for question in labelled if question.space == labelled[0].space][:sample]
    group = labelled[0].space.removeprefix(f"/{folder.name}").lstrip("/")
    cluster.load(SETTLED, _files(folder / "corpus" / group))
    _ask(cluster, questions)  # so that both rounds find the same quotes cached
    idle = _ask(cluster, questions)
    print(f"searches, idle: {idle}")
    for years in (5, 6):  # only a rival statement loads the entailer
        _propose(cluster, years)
    print(f"a proposal, idle: {seconds_of(_propose, cluster, 7):.2f} s")

    files = _files(folder / "corpus")
    cluster.upload(BULK, {f"{copy}/{name}": content for copy in range(copies) for name, content in files.items()})
    started = time.perf_counter()
    since = cluster.start(BULK)
    print(f"a backlog of {len(files) * copies} files:", flush=True)
    notes = {"indexing": _add_note(cluster, "indexing")}
    cluster.wait(BULK, since, "searchable")
    notes["embedding"] = _add_note(cluster, "embedding")
    _while_embedding(cluster, since, questions, idle)
    cluster.wait(BULK, since)
    print(f"the backlog took {time.perf_counter() - started:.0f} s")
    for phase, queued in notes.items():
        _report_note(cluster, phase, queued)
    steps = cluster.steps()
    _check(f"both workers took steps ({' and '.join(map(str, steps.values()))})", tuple(steps) == WORKERS)
    _check("no job was done twice", cluster.repeated_jobs() == 0)
    _check("the ledger, which both workers seal, is intact", cluster.apis[0].get("/audit/verify")["intact"])
    errors = cluster.errors()
    _check("\n".join(errors) or "no process logged an error", not errors)


def _while_embedding(cluster: Cluster, since: str, questions: Sequence[str], idle: Round) -> None:
    print(f"  a proposal: {seconds_of(_propose, cluster, 8):.2f} s")
    busy = _ask(cluster, questions)
    print(f"  searches: {busy}; the median is {median(busy.seconds) / median(idle.seconds):.2f} times idle")
    _check("  both APIs give the same results", all(busy.results) and busy.results[::2] == busy.results[1::2])
    _check("  and the same as when idle", busy.results == idle.results)
    _check("  a revoke through one API holds at once at the other", _revoke_holds(cluster, questions[0]))
    left = cluster.left(BULK, since)
    _check(f"  the backlog outlasted all this, with {left} files left (if not, raise --copies)", left > 0)


def _ask(cluster: Cluster, questions: Sequence[str]) -> Round:
    asked = Round([], [])
    for question in questions:
        for api in cluster.apis:
            started = time.perf_counter()
            asked.results.append(_search(api, question))
            asked.seconds.append(time.perf_counter() - started)
    return asked


def _search(api: Client, query: str, space: str = SETTLED) -> list[Json]:
    return list(api.post("/search", query=query, space=space)["results"])


def _propose(cluster: Cluster, years: int) -> None:
    cluster.apis[1].post("/memories", statement=f"Invoices are kept for {years} years.", space="/rules")


def _revoke_holds(cluster: Cluster, query: str) -> bool:
    here, there = cluster.apis
    rule = {"subject": "user:reader", "action": "read", "space": SETTLED}
    here.post("/policy", edits=[{"op": "add_user", "name": "reader"}, {"op": "allow", **rule}])
    reader = replace(there, token=here.post("/tokens", user="reader")["token"])
    before = _search(reader, query)
    here.post("/policy", edits=[{"op": "revoke", **rule}])
    return bool(before) and not _search(reader, query)


def _add_note(cluster: Cluster, phase: str) -> str:
    space = f"/notes/{phase}"
    cluster.upload(space, {"note.md": f"The heron came back during {phase}.".encode()})
    started = time.perf_counter()
    since = cluster.start(space)
    cluster.wait(space, since, "searchable")
    found = _search(cluster.apis[1], "heron", space)
    _check(f"  a note added during {phase} is found in {time.perf_counter() - started:.1f} s", bool(found))
    return since


def _report_note(cluster: Cluster, phase: str, since: str) -> None:
    """A file is found by its words first, and gets its vectors and memories later."""
    cluster.wait(f"/notes/{phase}", since)
    [(waited, later)] = cluster.db.execute(
        """
        SELECT note.updated_at - %s::timestamptz, (SELECT count(*) FROM jobs WHERE updated_at > note.updated_at)
        FROM jobs note JOIN artifacts USING (id) WHERE uri LIKE %s
        """,
        (since, f"%/notes/{phase}/note.md"),
    )
    print(f"  the note added during {phase} was finished in {waited.total_seconds():.1f} s, ahead of {later} files")


def _files(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _check(claim: str, holds: bool) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {claim.strip()}")
    print(claim, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--copies", type=int, default=2, metavar="N", help="How many times the backlog holds the set.")
    parser.add_argument("--questions", type=int, default=50, metavar="N", help="Each is put to both APIs.")
    arguments = parser.parse_args()
    processes = max(1, (os.cpu_count() or 1) // len(WORKERS))
    with TemporaryDirectory() as folder, running(Path(folder).resolve(), processes_a_worker=processes) as cluster:
        show(cluster, arguments.set.resolve(), copies=arguments.copies, sample=arguments.questions)


if __name__ == "__main__":
    main()
