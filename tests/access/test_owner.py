import shutil

import pytest
from sqlalchemy import update

from brain.access.owner import ensure_owner
from brain.client import Client
from brain.errors import Unauthenticated
from brain.home import Home
from brain.store import tables as t
from brain.store.postgres import transaction


def live_tokens(brain):
    return [token["id"] for token in brain.owner.get("/tokens")["tokens"] if not token["revoked_at"]]


def start(brain, home):
    ensure_owner(home)
    return Client(brain.url, home.token_file.read_text().strip())


def test_a_lost_token_is_revoked_when_it_is_replaced(brain):
    lost = brain.owner
    for _ in range(2):
        brain.home.token_file.unlink()
        ensure_owner(brain.home)
    assert len(live_tokens(brain)) == 1
    with pytest.raises(Unauthenticated):
        lost.get("/me")


def test_homes_on_one_database_each_keep_one_token(brain):
    other = Home(brain.folder / "other")
    start(brain, other)
    shutil.rmtree(other.path)
    start(brain, other)
    moved = Home(other.path.rename(brain.folder / "moved"))
    moved.token_file.unlink()
    theirs = start(brain, moved)
    ensure_owner(brain.home)
    assert theirs.get("/me")["user"] == "owner"
    assert len(live_tokens(brain)) == 2


def test_tokens_that_piled_up_under_no_home_are_revoked(brain):
    personal = brain.owner.post("/tokens", label="local owner")["id"]
    kept, before = brain.owner, live_tokens(brain)
    for name in ("one", "two"):
        start(brain, Home(brain.folder / name))
    with transaction() as db:
        db.execute(update(t.Token).values(label="local owner"))
    assert start(brain, brain.home).token == kept.token
    assert live_tokens(brain) == before
    assert personal in before
    assert start(brain, Home(brain.folder / "one")).get("/me") == kept.get("/me")
