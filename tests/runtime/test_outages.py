"""Parts of the worker die or freeze, on a stack of this module's own."""

import os
import signal
from contextlib import contextmanager

import pytest
from redis import Redis

from brain.cli import models, understand
from brain.errors import Unavailable
from brain.home import Home
from brain.jobs import liveness
from brain.runtime import databases, redis, stack, worker
from tests.harness import Brain, configured, eventually, quotes
from tests.ingest.states import HERON, sql
from tests.runtime.processes import crash, family, survivors


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("outages"))
    yield home
    stack.down(home)


@pytest.fixture
def brain(home, tmp_path, monkeypatch):
    monkeypatch.setattr(understand, "OUTAGE_SECONDS", 0)
    with configured(home=home.path, database_url="", redis_url="", workers=1, watch_seconds=1):
        return Brain(home, stack.up(home).url, tmp_path.resolve())


@pytest.fixture
def store(brain):
    with Redis.from_url(databases.start(brain.home).redis_url) as client:
        yield client


def supervised(home):
    """Celery's main process, and the schedule."""
    main = eventually(lambda: worker.pool(home))[0].parent()
    [schedule] = [child for child in main.parent().children() if child != main]
    return main, schedule


@contextmanager
def frozen(*processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def age(store, key, name):
    """Rather than wait for the silence to grow long enough."""
    store.hset(key, name, store.time()[0] - liveness.SILENCE_SECONDS - 1)


def outages(brain):
    kinds = {problem["kind"] for problem in brain.owner.get("/health")["problems"]}
    return kinds & {"redis", "worker", "schedule", "upkeep"}


def queue_a_file(brain):
    brain.register(brain.write("note.md", HERON))
    return brain.owner.post("/understand")["since"]


def test_watching_goes_on_after_the_worker_and_the_schedule_are_killed(brain):
    brain.load(brain.write("docs/first.md", "First.").parent)
    brain.owner.post("/folders/watch", uri=str(brain.folder / "docs"))
    victims = [*supervised(brain.home), *worker.pool(brain.home)]
    for process in victims[:2]:
        process.kill()
    eventually(lambda: not survivors(victims))
    brain.write("docs/later.md", "The kestrel hovered.")
    eventually(lambda: "The kestrel hovered." in quotes(brain.search("kestrel")))


def test_watch_rounds_that_outlast_their_interval_leave_time_for_jobs(brain, store):
    brain.load(brain.write("slow/first.md", "First.").parent)
    brain.register(brain.write("waiting.md", "The osprey dived."))
    url = databases.start(brain.home).database_url
    slow_scan = """
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(2); RETURN NULL; END';
        CREATE TRIGGER slow_scan AFTER UPDATE OF named ON artifacts EXECUTE FUNCTION dawdle()
    """
    sql(slow_scan, url)
    try:
        brain.owner.post("/folders/watch", uri=str(brain.folder / "slow"))
        eventually(lambda: sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'", url))
        eventually(lambda: store.llen("upkeep") > 1)
        brain.owner.post("/understand")
        eventually(lambda: "The osprey dived." in quotes(brain.search("osprey")))
    finally:
        sql("DROP FUNCTION dawdle CASCADE", url)


def test_health_and_readiness_notice_a_schedule_that_has_stopped(brain, store):
    _, schedule = supervised(brain.home)
    with frozen(schedule):
        age(store, liveness.HEARTBEATS, liveness.SCHEDULE)
        assert outages(brain) == {"schedule"}
        with pytest.raises(Unavailable, match="schedule has stopped"):
            brain.owner.request("GET", "/readyz")
        assert brain.owner.request("GET", "/readyz?workers=false") == {"status": "ready"}
        assert understand.follow(brain.owner, queue_a_file(brain))["finished"]
    eventually(lambda: not outages(brain))
    assert brain.owner.request("GET", "/readyz") == {"status": "ready"}


def test_health_notices_a_scheduled_task_that_keeps_failing(brain, store):
    url = databases.start(brain.home).database_url
    sql("ALTER TABLE ledger RENAME TO misplaced", url)
    try:
        eventually(lambda: store.hexists(liveness.FAILING_SINCE, "brain.seal_ledger"))
        age(store, liveness.FAILING_SINCE, "brain.seal_ledger")
        assert outages(brain) == {"upkeep"}
    finally:
        sql("ALTER TABLE misplaced RENAME TO ledger", url)
    eventually(lambda: not outages(brain))


def test_a_worker_that_is_busy_is_not_down(brain, store):
    with frozen(*worker.pool(brain.home)):
        since = queue_a_file(brain)
        age(store, liveness.HEARTBEATS, liveness.WORKER)
        eventually(lambda: not outages(brain))
        progress = brain.owner.post("/understand/progress", since=since)
        assert (progress["finished"], progress["outage"]) == (0, None)


def test_waiting_ends_with_the_cause_when_no_worker_runs_and_the_job_is_done_later(brain, store):
    processes = family(supervisor := worker.daemon(brain.home).pid)
    os.kill(supervisor, signal.SIGKILL)
    eventually(lambda: not survivors(processes))
    age(store, liveness.HEARTBEATS, liveness.WORKER)
    since = queue_a_file(brain)
    with pytest.raises(Unavailable, match="No worker is running"):
        understand.follow(brain.owner, since)
    with pytest.raises(Unavailable, match="No worker is running"):
        models._follow(brain.owner, brain.owner.get("/index"))

    with configured(home=brain.home.path, database_url="", redis_url="", workers=1):
        stack.up(brain.home)
    assert understand.follow(brain.owner, since)["built"]["passages"]


def test_waiting_ends_with_the_cause_when_redis_is_down(brain):
    redis.daemon(brain.home).stop()
    with pytest.raises(Unavailable, match="Redis does not answer"):
        understand.follow(brain.owner, queue_a_file(brain))
    assert outages(brain) == {"redis"}


def test_a_worker_that_was_busy_while_redis_restarted_goes_on(brain, store):
    with frozen(*worker.pool(brain.home)):
        eventually(lambda: store.llen("upkeep") > 1)
        crash(redis.daemon(brain.home))
        databases.start(brain.home)
    brain.register(brain.write("note.md", HERON), "/restarted")
    assert brain.understand(space="/restarted")["built"]["passages"] == 1
