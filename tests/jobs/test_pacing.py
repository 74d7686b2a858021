import os
from types import SimpleNamespace

import pytest

from brain.jobs import pacing
from brain.runtime import worker
from brain.store.volatile import redis


def test_a_worker_rests_for_searches_within_a_bound_and_keeps_its_priority(brain, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    clock.monotonic, clock.sleep = lambda: clock.now, lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(pacing, "time", clock)
    monkeypatch.setattr(pacing, "_resumed", 0.0)
    monkeypatch.setattr(pacing, "MARK_MILLISECONDS", 60_000)

    def rest_after(work):
        clock.now += work
        before = clock.now
        pacing.give_way()
        return clock.now - before

    redis().delete(pacing._mark())
    assert rest_after(1) == 0
    pacing.announce_search()
    try:
        assert rest_after(0.001) == 0
        assert rest_after(0.059) == pytest.approx(0.06 * pacing.REST_FACTOR, abs=1.5 * pacing.POLL_SECONDS)
        assert rest_after(30) == pytest.approx(pacing.LONGEST_REST, abs=1.5 * pacing.POLL_SECONDS)
    finally:
        redis().delete(pacing._mark())
    assert {process.nice() for process in worker.pool(brain.home)} == {os.nice(0)}
