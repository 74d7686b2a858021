"""Packs at scale: `python -m benchmarks.scale SET [--passages N] [--turns N]`, with a SET of conversations.

2,500 real turns are understood as usual. Every further passage is a copy of one of them at another time, in a file of
its own, with the same terms and its vector perturbed. The copies' rows are written directly, since embedding a million
turns would take hours. They have no episodes or memories.
"""

import argparse
import json
import statistics
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID, uuid4

import numpy as np
from pgvector import HalfVector
from sqlalchemy import insert, literal, select, text
from sqlalchemy.orm import Session

from benchmarks.bench import Bench, running, seconds_of, timed
from benchmarks.labelled import questions_of
from brain.access.caller import OWNER, Caller
from brain.access.transactions import reading
from brain.addresses import read_stamp
from brain.client import Client
from brain.index import sketches
from brain.index.writer import PASSAGE_COLUMNS
from brain.ingest.embed import VECTOR_COLUMNS
from brain.retrieval import vectors as vector_search
from brain.retrieval.corpus import Corpus
from brain.store import tables as t
from brain.store.postgres import copy_rows, transaction
from connectors import registry
from connectors.base import Passage, Source

REAL, SMALL, ASKED, TOP = 2500, 10_000, 30, 20
NOISE = 0.0125  # a copy's cosine to its original is about 0.97
START = datetime(2020, 1, 1, tzinfo=UTC)


def write_log(path: Path, records: list[dict[str, str]], start: datetime) -> Path:
    times = ((start + timedelta(minutes=n)).isoformat() for n in range(len(records)))
    stamped = (record | {"timestamp": time} for record, time in zip(records, times, strict=True))
    path.write_text("".join(json.dumps(record) + "\n" for record in stamped))
    return path


class Template:
    def __init__(self, db: Session, path: Path, records: list[dict[str, str]]) -> None:
        self.records = records
        self.noise = np.random.default_rng(1)
        self.artifact = db.scalars(select(t.Artifact).where(t.Artifact.uri == path.as_uri())).one()
        self.part = self.artifact.parts[0]
        query = select(t.Passage, t.Vector).join(t.Vector).where(t.Passage.part_id == self.part.id)
        self.rows, vectors = zip(*db.execute(query.order_by(t.Passage.ordinal)), strict=True)
        self.model = vectors[0].model
        self.vectors = np.array([vector.embedding for vector in vectors], np.float32)
        with path.open("rb") as stream:
            self.passages = [item for item in registry.read(Source(path.name, stream)) if isinstance(item, Passage)]

    def copy(self, db: Session, path: Path, shift: timedelta, scope_id: int) -> None:
        uri = write_log(path, self.records, START + shift).as_uri()
        columns = {c.name: getattr(self.artifact, c.name) for c in t.Artifact.__table__.c if c.name != "uri"}
        own = {"id": uuid4(), "path": path.name, "name": path.name, "signature": read_stamp(uri)}
        part = t.Part(name="", scope_id=scope_id, size=self.part.size, length=self.part.length)
        db.add(t.Artifact(**columns | own, parts=[part]))
        db.flush()
        ids = [uuid4() for _ in self.rows]
        copy_rows(db, t.Passage, PASSAGE_COLUMNS, self._rows(ids, part, shift))
        kept = ["block", "page", "terms", "entries"]
        same = select(*t.Posting.__table__.c[*kept], literal(part.id), literal(scope_id))
        same = same.where(t.Posting.part_id == self.part.id)
        db.execute(insert(t.Posting).from_select([*kept, "part_id", "scope_id"], same))
        vectors = self.vectors + self.noise.normal(0, NOISE, self.vectors.shape).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        packed = (HalfVector(vector).to_binary() for vector in vectors)
        rows = ((id, part.id, scope_id, self.model, vector) for id, vector in zip(ids, packed, strict=True))
        copy_rows(db, t.Vector, VECTOR_COLUMNS, rows)
        sketches.update_blocks(db, part.id, range(part.size))

    def _rows(self, ids: list[UUID], part: t.Part, shift: timedelta) -> Iterator[list[object]]:
        for id, row, passage in zip(ids, self.rows, self.passages, strict=True):
            moved = replace(passage, turn=replace(passage.turn, time=row.time + shift))
            own = {
                "id": id,
                "part_id": part.id,
                "scope_id": part.scope_id,
                "digest": moved.digest,
                "time": row.time + shift,
            }
            yield [own[name] if name in own else getattr(row, name) for name in PASSAGE_COLUMNS]


def understand_templates(bench: Bench, folder: Path, turns: int) -> list[Template]:
    logs = sorted((folder / "corpus").rglob("*.jsonl"))
    records = [json.loads(line) for path in logs for line in path.read_text().splitlines()]
    shares = {bench.folder / f"log{n}.jsonl": records[n * turns : (n + 1) * turns] for n in range(REAL // turns)}
    for path, share in shares.items():
        write_log(path, share, START)
    bench.load(bench.folder, "/small")
    with transaction() as db:
        return [Template(db, path, share) for path, share in shares.items()]


def fill(bench: Bench, templates: list[Template], space: str, passages: int) -> None:
    bench.client.post("/policy", edits=[{"op": "set_space", "space": space}])
    bench.execute(f"INSERT INTO scopes (space, classification) VALUES ('{space}', 'internal') ON CONFLICT DO NOTHING")
    with transaction() as db:
        db.execute(text("SET LOCAL session_replication_role = replica"))  # no foreign key checks
        scope_id = db.scalars(select(t.Scope.id).where(t.Scope.space == space)).one()
        for number in range(bench.rows("artifacts"), passages // templates[0].part.size):
            template = templates[number % len(templates)]
            template.copy(db, bench.folder / f"log{number}.jsonl", timedelta(hours=number), scope_id)
    bench.execute("VACUUM ANALYZE")
    bench.execute("CHECKPOINT")


def median_pack(label: str, client: Client, tasks: list[str]) -> float:
    def ask(task: str) -> None:
        if client.post("/context", task=task)["warnings"]:
            raise SystemExit("the copies do not match their files")

    # Other tasks than the timed ones load the models and fill the caches. Quotes are not cached for long enough.
    first, *_ = [seconds_of(ask, task) for task in tasks[1::2]]
    seconds = statistics.median(seconds_of(ask, task) for task in tasks[::2])
    print(f"{label}: {seconds * 1000:.0f} ms, and {first * 1000:.0f} ms for the first", flush=True)
    return seconds


def share_kept(task: str) -> float:
    """Of the exact scan's best passages, the share that a search finds by their vectors."""
    with reading(Caller(OWNER)) as view:
        corpus = Corpus(view)
        [query] = vector_search.embed_query(corpus, task)
        exact, _ = vector_search.exactly_nearest(corpus, query, TOP)
        found, _ = vector_search.nearest(corpus, [query], TOP)
    return float(np.isin(exact, found).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--passages", type=int, default=1_000_000, metavar="N")
    parser.add_argument("--turns", type=int, default=500, metavar="N", help="How many passages a file has.")
    arguments = parser.parse_args()
    tasks = [question.text for question in questions_of(arguments.set)[::10][: 2 * ASKED]]
    with running(quote_seconds=1) as bench:
        templates = understand_templates(bench, arguments.set, arguments.turns)
        narrow = Client(bench.client.url, bench.client.post("/tokens", spaces=["/small"])["token"])
        fill(bench, templates, "/small", SMALL)
        alone = median_pack(f"a pack at {SMALL:,}", narrow, tasks)
        timed("writing the copies", lambda: fill(bench, templates, "/large", arguments.passages))
        among = median_pack(f"a reader of {SMALL:,} among {bench.rows('passages'):,}", narrow, tasks)
        print(f"  {among / alone:.2f} times")
        everything = median_pack("a reader of all", bench.client, tasks)
        print(f"  {everything / alone:.2f} times")
        print(f"  keeping {statistics.mean(map(share_kept, tasks[::2])):.3f} of an exact scan's top {TOP}")
        print(f"index: {bench.bytes_a_passage():.0f} bytes a passage; idle memory: {bench.memory() / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
