"""Processes die in the middle of a load, on a stack of this module's own."""

import os
import random
import signal
import subprocess

import psutil
import pytest

from brain.demo.company import write_company
from brain.home import Home
from brain.runtime import databases, stack
from tests.harness import BRAIN, Brain, configured, eventually, quotes
from tests.ingest.states import HERON, content, sql

VICTIMS = ["worker", "redis", "postgres", "api"]
FILES = 4


@pytest.fixture
def fragile(tmp_path_factory, tmp_path):
    home = Home(tmp_path_factory.mktemp("fragile"))

    def start():
        with configured(home=home.path, database_url="", redis_url="", workers=1, watch_seconds=1):
            return stack.up(home)

    try:
        yield Brain(home, start().url, tmp_path.resolve()), start
    finally:
        stack.down(home)


def write_load(brain):
    for victim in VICTIMS:
        for n in range(FILES):
            turns = [("Ana", f"How big is {victim} pool {n}?"), ("Ben", f"We decided to run {n + 2} {victim} hosts.")]
            brain.log(f"{victim}/{n}.jsonl", *turns, ("Ana", "We must never deploy on Fridays."))
    write_company(brain.folder / VICTIMS[0])


def kill(status, name):
    [pid] = [process.pid for process in status.processes if process.name == name]
    os.killpg(pid, signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(pid))


def count(url, rows):
    return sql(f"SELECT count(*) FROM {rows}", url)[0][0]


def test_a_load_with_kills_ends_as_a_clean_one_shared_by_two_workers(brain, fragile):
    write_load(brain)
    victim, start = fragile
    url, chance, acknowledged = databases.start(victim.home).database_url, random.Random(5), []
    status = start()
    for name in chance.sample(VICTIMS, len(VICTIMS)):
        steps = "(SELECT FROM revisions UNION ALL SELECT FROM jobs WHERE state = 'done') AS steps"
        moment = count(url, steps) + chance.randint(1, FILES)
        acknowledged += victim.register(brain.folder / name)
        victim.owner.post("/folders/watch", uri=str(brain.folder / name))
        victim.owner.post("/understand")
        eventually(lambda moment=moment, steps=steps: count(url, steps) >= moment)
        kill(status, name)
        status = start()
        # Rather than wait for the leases of the dead to run out.
        sql("UPDATE jobs SET updated_at = now() - interval '1 minute' WHERE state = 'running'", url)
    brain.write("api/later.md", HERON)  # which only the watch finds
    eventually(lambda: count(url, "jobs WHERE state = 'done'") == len(acknowledged) + 1)
    assert {artifact["id"] for artifact in acknowledged} < {
        artifact["id"] for artifact in victim.owner.get("/artifacts")["artifacts"]
    }
    assert quotes(victim.search("heron", limit=1)) == [HERON]
    assert victim.owner.get("/audit/verify")["intact"]
    survived = content(url)
    stack.down(victim.home)

    with subprocess.Popen(
        [*BRAIN, "worker"], env=os.environ | {"BRAIN_WORKERS": "1"}, start_new_session=True
    ) as second:
        try:
            supervisor = psutil.Process(second.pid)
            pool = eventually(lambda: [process for child in supervisor.children() for process in child.children()])
            for name in VICTIMS:
                brain.register(brain.folder / name)
            brain.understand()
            assert any(child.children() for child in pool), "the second worker started no parser"
        finally:
            os.killpg(second.pid, signal.SIGKILL)
    assert count(None, "ledger WHERE event = 'revision'") == len(acknowledged) + 1
    assert survived == content()
