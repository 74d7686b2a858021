"""Packs among many passages: `python -m benchmarks.scale SET [PASSAGES]`, where SET holds conversations.

2,500 real turns are understood as usual. Every further passage is a copy of one of them at another time, in a file of
its own, with the same terms and its vector perturbed. The copies' rows are written directly, since embedding a million
turns would take hours.
"""

import argparse
import json
import statistics
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import numpy as np
from pgvector import HalfVector
from pgvector.psycopg import register_vector
from sqlalchemy import insert, literal, select, text
from sqlalchemy.orm import Session

from benchmarks.bench import Bench, running, seconds_of, timed
from benchmarks.labelled import questions_of
from brain.client import Client
from brain.evidence.stores.local import LocalStore
from brain.retrieval import sketches
from brain.store import tables as t
from brain.store.postgres import copy_rows, driver, transaction
from connectors import registry
from connectors.base import Passage, Source

TEMPLATES, TURNS, SMALL, ASKED = 5, 500, 10_000, 15
NOISE = 0.0125  # a copy's cosine to its original is about 0.97
START = datetime(2020, 1, 1, tzinfo=UTC)
PASSAGE_COLUMNS = ("id", "part_id", "scope_id", "digest", "time", "locator")
KEPT_COLUMNS = ("ordinal", "first", "last", "offset", "wording", "length", "role", "speaker", "answers")


def write_log(path: Path, records: list[dict[str, str]], start: datetime) -> Path:
    times = ((start + timedelta(minutes=n)).isoformat() for n in range(len(records)))
    path.write_text(
        "".join(json.dumps(each | {"timestamp": time}) + "\n" for each, time in zip(records, times, strict=True))
    )
    return path


class Template:
    def __init__(self, db: Session, path: Path, records: list[dict[str, str]]) -> None:
        self.records, self.noise = records, np.random.default_rng(1)
        self.artifact = db.scalars(select(t.Artifact).where(t.Artifact.uri == path.as_uri())).one()
        self.part = self.artifact.parts[0]
        query = select(t.Passage, t.Vector).join(t.Vector).where(t.Passage.part_id == self.part.id)
        self.rows, vectors = zip(*db.execute(query.order_by(t.Passage.ordinal)), strict=True)
        self.model, self.vectors = vectors[0].model, np.array([each.embedding for each in vectors], np.float32)
        with path.open("rb") as stream:
            self.passages = [each for each in registry.read(Source(path.name, stream)) if isinstance(each, Passage)]

    def copy(self, db: Session, path: Path, shift: timedelta, scope_id: int) -> None:
        uri = write_log(path, self.records, START + shift).as_uri()
        columns = {c.name: getattr(self.artifact, c.name) for c in t.Artifact.__table__.c if c.name != "uri"}
        own = {"id": uuid4(), "path": path.name, "name": path.name, "signature": LocalStore().stat(uri).signature}
        part = t.Part(name="", scope_id=scope_id, size=self.part.size, length=self.part.length)
        db.add(t.Artifact(**columns | own, parts=[part]))
        db.flush()
        ids = [uuid4() for _ in self.rows]
        moved = [replace(each, turn=replace(each.turn, time=each.turn.time + shift)) for each in self.passages]
        rows = (
            (
                id,
                part.id,
                scope_id,
                each.digest,
                each.turn.time,
                json.dumps(row.locator),
                *(getattr(row, c) for c in KEPT_COLUMNS),
            )
            for id, each, row in zip(ids, moved, self.rows, strict=True)
        )
        copy_rows(db, t.Passage, PASSAGE_COLUMNS + KEPT_COLUMNS, rows)
        same = select(t.Posting.term, t.Posting.block, t.Posting.entries, literal(part.id), literal(scope_id))
        names = ["term", "block", "entries", "part_id", "scope_id"]
        db.execute(insert(t.Posting).from_select(names, same.where(t.Posting.part_id == self.part.id)))
        vectors = self.vectors + self.noise.normal(0, NOISE, self.vectors.shape).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        statement = "COPY vectors (passage_id, part_id, scope_id, model, embedding) FROM STDIN (FORMAT BINARY)"
        with driver(db).cursor().copy(statement) as copy:
            copy.set_types(["uuid", "int4", "int4", "text", "halfvec"])
            for id, vector in zip(ids, vectors, strict=True):
                copy.write_row((id, part.id, scope_id, self.model, HalfVector(vector)))
        sketches.draw(db, part.id, range(part.size))


def fill(bench: Bench, templates: list[Template], space: str, passages: int) -> None:
    bench.client.post("/policy", edits=[{"op": "set_space", "space": space}])
    bench.execute(f"INSERT INTO scopes (space, classification) VALUES ('{space}', 'internal') ON CONFLICT DO NOTHING")
    with transaction() as db:
        register_vector(driver(db))
        db.execute(text("SET LOCAL session_replication_role = replica"))  # no foreign key checks
        scope_id = db.scalars(select(t.Scope.id).where(t.Scope.space == space)).one()
        for number in range(bench.rows("artifacts"), passages // TURNS):
            templates[number % TEMPLATES].copy(
                db, bench.folder / f"log{number}.jsonl", timedelta(days=number), scope_id
            )
    bench.execute("VACUUM ANALYZE")


def median_pack(label: str, client: Client, tasks: list[str]) -> float:
    def ask(task: str) -> None:
        if client.post("/context", task=task)["warnings"]:
            raise SystemExit("the copies do not match their files")

    ask(tasks[0])
    seconds = statistics.median(seconds_of(ask, task) for task in tasks[1:])
    print(f"{label}: {seconds * 1000:.0f} ms", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("passages", type=int, nargs="?", default=1_000_000)
    arguments = parser.parse_args()
    logs = sorted((arguments.set / "corpus").rglob("*.jsonl"))
    records = [json.loads(line) for path in logs for line in path.read_text().splitlines()]
    tasks = [question.text for question in questions_of(arguments.set)[::40][: ASKED + 1]]
    with running(quote_seconds=1) as bench:
        shares = {bench.folder / f"log{n}.jsonl": records[n * TURNS : (n + 1) * TURNS] for n in range(TEMPLATES)}
        for path, share in shares.items():
            write_log(path, share, START)
        bench.load(bench.folder, "/small")
        with transaction() as db:
            templates = [Template(db, path, share) for path, share in shares.items()]
        narrow = Client(bench.client.url, bench.client.post("/tokens", spaces=["/small"])["token"])
        fill(bench, templates, "/small", SMALL)
        alone = median_pack(f"a pack at {SMALL:,}", narrow, tasks)
        timed("writing the copies", lambda: fill(bench, templates, "/large", arguments.passages))
        among = median_pack(f"a reader of {SMALL:,} among {bench.rows('passages'):,}", narrow, tasks)
        everything = median_pack("a reader of all", bench.client, tasks)
        print(
            f"  {among / alone:.2f} and {everything / alone:.2f} times; {bench.bytes_a_passage():.0f} bytes a passage"
        )


if __name__ == "__main__":
    main()
