"""What mirrored permissions add to a search: `python -m benchmarks.audiences [--items N] [--audiences N]`.

100 short files are understood as usual. Every further item is a copy of one of them, whose rows are written directly.
Two brains get the same items. In one they share a scope. In the other they are spread over the audiences of a
connection, and the reader is in all of those, so both searches rank the same passages. The items are local files, which
leaves out the time of any service. The two are measured at the same moment, by the processor time that a search takes.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import Manager
from pathlib import Path
from random import Random
from statistics import mean, median
from threading import Barrier

import psutil
from sqlalchemy import insert, select, text

from benchmarks.bench import Bench, running
from brain.client import Client
from brain.runtime import stack
from brain.store import tables as t
from brain.store.postgres import transaction

ORIGINALS, ROUNDS, GROUPS = 100, 7, 100
READER, SPACE = "ann@oak.test", "/items"
PATIENCE_SECONDS = 600
TEAMS = ["billing", "search", "payroll", "support", "security", "mobile", "design", "legal", "sales", "platform"]
THINGS = ["refund", "invoice", "backup", "release", "contract", "laptop", "outage", "audit", "roadmap", "budget"]
QUERIES = [f"When does {team} review the {thing}?" for team, thing in zip(TEAMS[:4], THINGS, strict=False)]

PLAN_COPIES = """
    CREATE TEMPORARY TABLE copies ON COMMIT DROP AS
    SELECT parts.id AS original, parts.artifact_id AS original_artifact, number,
        gen_random_uuid() AS artifact_id, nextval('parts_id_seq') AS part_id, gen_random_uuid() AS passage_id,
        (SELECT array_agg(id) FROM scopes WHERE space = :space)
            [1 + (number * :originals + parts.id) % :scopes] AS scope_id
    FROM parts JOIN scopes ON scopes.id = scope_id, generate_series(1, :copies) AS number
    WHERE space = '/originals'
"""


def understand_originals(bench: Bench) -> list[Path]:
    random, folder = Random(1), bench.folder / "originals"
    folder.mkdir()
    for number in range(ORIGINALS):
        (team, other), (thing, more) = random.sample(TEAMS, 2), random.sample(THINGS, 2)
        (folder / f"{number}.txt").write_text(f"In week {number}, {team} reviews the {thing}, and {other} the {more}.")
    bench.load(folder, "/originals")
    return sorted(folder.iterdir())


def add_reader(bench: Bench, name: str, space: str) -> Client:
    rule = {"op": "allow", "subject": f"user:{name}", "action": "read", "space": space}
    bench.client.post("/policy", edits=[{"op": "add_user", "name": name}, rule])
    return Client(bench.client.url, bench.client.post("/tokens", user=name)["token"])


def add_audiences(space: str, reader: str, count: int) -> None:
    """Each is the readers of a wiki's space and of one page in it. The connection is never synced."""
    groups, never = [str(number) for number in range(GROUPS)], datetime(9000, 1, 1, tzinfo=UTC)
    with transaction() as db:
        place = {"space": space, "classification": "internal"}
        connection = t.Connection(kind="wiki", url="", only=[], mirrored=True, created_by="owner", **place)
        db.add(connection)
        db.flush()
        own = {"connection_id": connection.id}
        db.add(t.SyncState(**own, kind=t.SyncKind.PERMISSIONS, tried_at=never, succeeded_at=never))
        db.add(t.Account(**own, id="0", name=reader, email=reader, groups=groups, active=True))
        audiences = [
            own | {"digest": b"%d" % n, "unions": [[f"group:{n % GROUPS}"], ["account:0", f"account:{n + 1}"]]}
            for n in range(count)
        ]
        ids = db.scalars(insert(t.Audience).returning(t.Audience.id), audiences).all()
        db.execute(insert(t.Scope), [place | {"audience_id": id} for id in ids])


def copy_items(bench: Bench, originals: list[Path], space: str, items: int) -> None:
    copies, top = items // ORIGINALS, bench.folder / space.strip("/")
    for number in range(1, copies + 1):
        (top / str(number)).mkdir(parents=True)
        for original in originals:
            (top / str(number) / original.name).hardlink_to(original)
    with transaction() as db:

        def copy(table: type[t.Base], key: str, origin: str = "original", **own: str) -> None:
            names = [column.name for column in table.__table__.c if column.computed is None]
            replaced = {name: f"copies.{name}" for name in ("artifact_id", "part_id", "passage_id", "scope_id")} | own
            values = ", ".join(replaced.get(name, f'source."{name}"') for name in names)
            rows = f"SELECT {values} FROM {table.__tablename__} AS source JOIN copies ON source.{key} = {origin}"
            columns = ", ".join(f'"{name}"' for name in names)
            db.execute(text(f"INSERT INTO {table.__tablename__} ({columns}) {rows}"))

        db.execute(text("SET LOCAL session_replication_role = replica"))  # no foreign key checks
        scopes = len(db.scalars(select(t.Scope.id).where(t.Scope.space == space)).all())
        db.execute(text(PLAN_COPIES), {"space": space, "scopes": scopes, "copies": copies, "originals": ORIGINALS})
        address = {"root": f"'{top.as_uri()}/'", "path": "number || '/' || path", "family": "NULL"}
        copy(t.Artifact, "id", "original_artifact", id="copies.artifact_id", **address)
        copy(t.Part, "id", id="copies.part_id")
        copy(t.Passage, "part_id", id="copies.passage_id")
        for table in (t.Posting, t.Vector, t.Sketch):
            copy(table, "part_id")


def count_processor_seconds(bench: Bench) -> float:
    """Of the API, its parsers and the databases. Another program on the machine changes this less than the clock."""
    leaders = [
        psutil.Process(process.pid) for process in stack.status(bench.home).processes if process.name != "worker"
    ]
    family = [process for leader in leaders for process in (leader, *leader.children(recursive=True))]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def time_search(bench: Bench, reader: Client, query: str) -> float:
    before = count_processor_seconds(bench)
    if not reader.post("/search", query=query)["results"]:
        raise SystemExit("the copies do not match their files")
    return count_processor_seconds(bench) - before


def measure(items: int, audiences: int, both_ready: Barrier) -> float:
    """In a brain of its own, the mean over the queries of a search's median time."""
    with running() as bench:
        originals, reader = understand_originals(bench), add_reader(bench, READER, SPACE)
        if audiences:
            add_audiences(SPACE, READER, audiences)
        else:
            bench.execute(f"INSERT INTO scopes (space, classification) VALUES ('{SPACE}', 'internal')")
        copy_items(bench, originals, SPACE, items)
        bench.execute("VACUUM ANALYZE")
        bench.execute("CHECKPOINT")
        both_ready.wait(PATIENCE_SECONDS)
        return mean(median(time_search(bench, reader, query) for _ in range(ROUNDS)) for query in QUERIES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000, metavar="N")
    parser.add_argument("--audiences", type=int, default=5000, metavar="N")
    arguments = parser.parse_args()
    with Manager() as manager, ProcessPoolExecutor(2) as pool:
        both_ready = manager.Barrier(2)
        runs = [pool.submit(measure, arguments.items, count, both_ready) for count in (0, arguments.audiences)]
        plain, mirrored = (run.result() for run in runs)
    print(f"a search of {arguments.items:,} items in one scope: {plain * 1000:.0f} ms")
    print(f"with {arguments.audiences:,} sets of readers: {mirrored * 1000:.0f} ms, {mirrored / plain:.2f} times")


if __name__ == "__main__":
    main()
