"""What the brain does with any connected service, shown on a fake Slack."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from sqlalchemy import func, select, text, update

from brain.access import transactions
from brain.access.caller import Caller
from brain.errors import Forbidden, Invalid, NotFound
from brain.evidence import fetches
from brain.evidence.fetches import FEW_ITEMS
from brain.ingest.connections import syncs
from brain.memory.listing import MemoryFilter, list_memories
from brain.store import tables as t
from brain.store.postgres import transaction
from brain.store.volatile import redis
from tests.harness import configured, eventually, quotes
from tests.operations.test_bundles import start_afresh
from tests.sources.servers import Reply
from tests.workspace import TOKEN

QUESTION, DECISION = "When do the raises start?", "We decided that the raises start in May."


def sync(brain):
    synced = brain.owner.post("/sync")
    brain.understand()
    return synced


def forget_quotes():
    """As if a few minutes had passed."""
    for key in [*redis().scan_iter("stamp:*"), *redis().scan_iter("quote:*")]:
        redis().delete(key)


def count_rows(*tables):
    with transaction() as db:
        return [db.scalar(select(func.count()).select_from(table)) for table in tables]


def list_seen(client):
    return {name: len(client.get(f"/{name}")[name]) for name in ("artifacts", "episodes", "memories")}


def explain(brain, user, id):
    return brain.owner.get("/policy/explain", user=user, target=id)["decisions"][0]


def test_an_item_is_read_only_by_those_whom_both_the_service_and_the_policy_allow(brain, slack, monkeypatch):
    slack.add_channel("pay", ["ann", "reader"], QUESTION, DECISION)
    ann = brain.user("ann@oak.test", read="/acme", write="/acme", review="/acme")
    bob, outsider = brain.user("bob@oak.test", read="/acme"), brain.user("reader@oak.test", read="/elsewhere")
    connection = slack.connect(brain)
    sync(brain)
    nothing = {"artifacts": 0, "episodes": 0, "memories": 0}
    everything = list_seen(ann)
    assert all(everything.values())
    assert [list_seen(client) for client in (bob, outsider, brain.owner)] == [nothing] * 3

    [cited] = brain.search("start in May", ann, exact=True)
    assert (cited["speaker"], cited["author"], cited["time"][:10]) == ("Bob", "Ann", "2026-03-01")
    assert cited["link"] == "https://oak.slack.com/archives/pay/p1772355660000100?thread_ts=1772355600.000100"
    item, place = cited["artifact_id"], {"artifact_id": cited["artifact_id"], "locator": cited["locator"]}
    assert ann.post("/inspect", **place)["quote"] == DECISION
    assert "https://oak.slack.com/archives/pay/" in brain.pack(QUESTION, ann)["text"]
    refusers = [explain(brain, f"{name}@oak.test", item)["refused_by"] for name in ("ann", "bob", "reader")]
    assert refusers == [[], ["source"], ["policy"]]

    # Nothing that is done in the brain gives it a reader that the service does not.
    statement = "The raises are paid from May on."
    proposal = ann.as_agent("helper", write=True).post(
        "/memories", statement=statement, evidence=[place | {"quote": "May"}]
    )
    ann.post("/memories/review", ids=[proposal["id"]], verdict="approve")
    with pytest.raises(NotFound):
        brain.owner.post(f"/artifacts/{item}/move", space="/acme/all")
    with pytest.raises(Invalid, match="never copied"):
        ann.post(f"/artifacts/{item}/snapshot")
    brain.owner.post(f"/connections/{connection}/accounts", account="reader", user="owner")
    brain.owner.post(f"/artifacts/{item}/move", space="/acme/all", classification="public")
    everything = list_seen(ann)
    assert (list_seen(brain.owner), list_seen(bob)) == (everything, nothing)

    # A change of readers takes all that was derived along, and reads no message.
    slack.members["pay"] = ["bob"]
    slack.server.calls.clear()
    with configured(permission_seconds=0.001):
        syncs.confirm_due()
    assert not any(call.path.endswith(("history", "replies")) for call in slack.server.calls)
    assert (list_seen(ann), list_seen(bob)) == (nothing, everything)

    # With many scopes, the filter takes another form. A command has no row-level security behind it.
    monkeypatch.setattr(transactions, "FEW_SCOPES", 0)
    monkeypatch.setattr(transactions, "_build_filter", transactions._build_filter.__wrapped__)
    for user, expected in [("ann@oak.test", 0), ("bob@oak.test", 1)]:
        with transactions.command(Caller(user)) as change:
            assert change.scopes
            assert len(change.db.scalars(change.select(t.Part)).all()) == expected

    with transaction() as db:
        db.execute(update(t.SyncState).values(succeeded_at=text("now() - interval '2 hours'")))
    assert list_seen(bob) == nothing
    assert "not been confirmed" in explain(brain, "bob@oak.test", item)["reason"]
    assert "withheld" in brain.owner.get("/health")["problems"][0]["examples"][0]["reason"]
    sync(brain)
    assert list_seen(bob) == everything

    for refused in (lambda: ann.get("/connections"), lambda: ann.delete(f"/connections/{connection}")):
        with pytest.raises(Forbidden):
            refused()
    assert brain.owner.delete(f"/connections/{connection}")["items"] == 1
    assert count_rows(t.Artifact, t.Memory, t.Episode, t.Account, t.Audience, t.Connection) == [0] * 6


def test_changes_follow_and_failures_retire_nothing(brain, slack):
    root = slack.add_channel("pay", ["ann"], QUESTION, DECISION)
    lunch, parking = slack.post("pay", "Lunch is at noon.", days=1), slack.post("pay", "Parking is free.", days=2)
    ann = brain.user("ann@oak.test", read="/acme")
    slack.connect(brain)
    sync(brain)

    def grep(words):
        return quotes(brain.search(words, ann, exact=True))

    # An edit is not served even before a sync, once the stamp is no longer trusted.
    assert grep("Lunch") == ["Lunch is at noon."]
    lunch["text"] = "Lunch is at one."
    redis().delete(*redis().scan_iter("stamp:*"))
    assert grep("Lunch") == []
    slack.reply("pay", root, "The bonus follows in June.", days=3)
    with configured(sync_seconds=0.001):
        syncs.sync_due()
    eventually(lambda: grep("bonus") and grep("Lunch") == ["Lunch is at one."])
    slack.messages["pay"].remove(parking)
    sync(brain)
    assert list_seen(ann)["artifacts"] == 2

    # Words that were taken out are not left behind in a stale memory.
    assert any("May" in memory["statement"] for memory in ann.get("/memories")["memories"])
    slack.messages["pay"][1]["text"] = "See the handbook."
    sync(brain)
    with transaction() as db:
        assert not db.scalar(select(t.Assertion).where(t.Assertion.statement.contains("May")))

    for fault, remedy in [
        (Reply({"ok": False, "error": "token_expired"}), "brain connect slack"),
        (Reply({}, 429, {"Retry-After": "9000"}), "brain sync"),
    ]:
        slack.fault = lambda _, fault=fault: fault
        assert brain.owner.post("/sync")["failures"]
        [connection] = brain.owner.get("/connections")["connections"]
        assert connection["items"]["total"] == 2
        assert connection["remedy"].startswith(remedy)

    released = Event()
    slack.fault = lambda _: released.wait(60) and Reply({}, 503)
    forget_quotes()
    pack = brain.pack(QUESTION, ann)
    slack.fault = None
    released.set()
    assert (pack["evidence"], pack["memories"]) == ([], [])
    assert pack["unquoted"][0]["link"].startswith("https://oak.slack.com/archives/pay/")
    assert all(pack["unquoted"][0][field] in pack["text"] for field in ("link", "reason"))
    eventually(lambda: list(redis().scan_iter("stamp:*")))  # the best item is fetched for the next request


def test_new_text_waits_for_its_readers_and_one_absence_erases_nothing(brain, slack):
    root = slack.add_channel("pay", ["ann", "bob"], QUESTION, "Soon.")
    ann, bob = (brain.user(f"{name}@oak.test", read="/acme") for name in ("ann", "bob"))
    slack.connect(brain)
    sync(brain)
    [item] = ann.get("/artifacts")["artifacts"]

    # Bob is taken out, and then the secret is written, while the permissions cannot be read.
    slack.members["pay"] = ["ann"]
    slack.reply("pay", root, DECISION)
    routes = dict(slack.server.routes)
    slack.server.routes["/conversations.members"] = lambda _: Reply({}, 429, {"Retry-After": "9000"})
    assert sync(brain)["failures"]
    forget_quotes()
    assert brain.search("May", bob, exact=True) == []
    slack.server.routes |= routes
    with configured(permission_seconds=0.001):
        syncs.confirm_due()
    eventually(lambda: brain.search("May", ann, exact=True))
    assert brain.search("May", bob, exact=True) == []

    def lose_once(_):
        slack.server.routes |= routes
        return {"ok": True, "messages": []}

    brain.understand()
    slack.server.routes["/conversations.history"] = lose_once
    sync(brain)
    assert [kept["id"] for kept in ann.get("/artifacts")["artifacts"]] == [item["id"]]


def test_a_new_name_waits_for_its_readers(brain, slack):
    slack.add_channel("pay", ["ann", "bob", "reader"], QUESTION, DECISION)
    ann, bob = (brain.user(f"{name}@oak.test", read="/acme") for name in ("ann", "bob"))
    connection = slack.connect(brain)
    sync(brain)
    brain.owner.post(f"/connections/{connection}/accounts", account="reader", user="owner")
    [item] = bob.get("/artifacts")["artifacts"]

    slack.members["pay"], slack.names["pay"] = ["ann"], "layoffs"
    routes = dict(slack.server.routes)
    slack.server.routes["/conversations.members"] = lambda _: Reply({}, 429, {"Retry-After": "9000"})
    assert "layoffs" not in str(sync(brain))
    assert [shown["uri"] for shown in bob.get("/artifacts")["artifacts"]] == [item["uri"]]
    assert "layoffs" not in str([bob.get("/artifacts"), bob.get("/sessions"), brain.pack(QUESTION, bob)])

    slack.server.routes |= routes
    sync(brain)
    [renamed] = ann.get("/artifacts")["artifacts"]
    assert (renamed["id"], renamed["uri"]) == (item["id"], item["uri"].replace("/pay/", "/layoffs/"))
    assert bob.get("/artifacts")["artifacts"] == []
    assert brain.owner.post("/sync")["queued"] == 0


def test_a_slow_service_holds_up_no_other_connection(brain, slack):
    slack.add_channel("pay", ["ann"], DECISION)
    for space in ("/acme/one", "/acme/two"):
        slack.connect(brain, space)
    sync(brain)
    with transaction() as db:
        first, second = db.scalars(select(t.Artifact))
    called, released = Event(), Event()

    def hang(_):
        slack.fault = None
        called.set()
        released.wait(60)
        return Reply({}, 403)

    slack.fault = hang
    with ThreadPoolExecutor(2) as threads:
        threads.submit(fetches.fetch_patiently, first, anew=True)
        called.wait(60)
        try:
            assert DECISION.encode() in threads.submit(fetches.fetch_patiently, second, anew=True).result(30).load()
        finally:
            released.set()


def test_lists_give_links_for_what_they_could_not_fetch(brain, slack, monkeypatch):
    slack.add_channel("pay", ["ann"], QUESTION, DECISION)
    ann = brain.user("ann@oak.test", read="/acme")
    slack.connect(brain)
    sync(brain)
    assert all(list_seen(ann).values())

    monkeypatch.setattr(fetches, "MOST_ITEMS", 0)
    [missed] = list_memories(Caller("ann@oak.test"), MemoryFilter()).unquoted
    assert "fetches only" in missed.reason

    slack.fault = lambda _: Reply({}, 429, {"Retry-After": "9000"})
    forget_quotes()
    for name in ("memories", "episodes"):
        reply = ann.get(f"/{name}")
        [missed] = reply["unquoted"]
        assert (reply[name], "limits calls" in missed["reason"]) == ([], True)
        assert brain.owner.get(f"/{name}")["unquoted"] == []
    assert "https://oak.slack.com/archives/pay/" in brain.cli("memory", "list", BRAIN_TOKEN=ann.token).stderr


def test_a_pack_fetches_only_so_many_items(brain, slack):
    slack.add_channel("pay", ["ann"], DECISION)
    for day in range(1, FEW_ITEMS + 6):
        slack.post("pay", "The raises were discussed.", days=day)
    ann = brain.user("ann@oak.test", read="/acme")
    slack.connect(brain)
    sync(brain)
    for allowed in (FEW_ITEMS, 0):
        slack.server.calls.clear()
        assert DECISION in brain.pack(QUESTION, ann)["text"]
        assert sum(call.path.endswith("history") for call in slack.server.calls) <= allowed


def test_a_token_is_kept_only_encrypted_and_a_bundle_withholds_its_items(brain, slack):
    slack.add_channel("pay", ["ann"], QUESTION, DECISION)
    arguments = ["connect", "slack", "--url", slack.server.url, "--space", "/acme"]
    refused = brain.cli(*arguments, status=2, BRAIN_SOURCE_TOKEN="not-the-token").stderr
    assert "not connected" in refused
    assert "not-the-token" not in refused
    with pytest.raises(Invalid, match="no credentials"):
        brain.owner.post("/connections", kind="git", url="https://ann:pw@127.0.0.1/a.git", space="/acme")
    connection = brain.cli_json(*arguments, BRAIN_SOURCE_TOKEN=TOKEN)["id"]
    brain.user("ann@oak.test", read="/acme")
    sync(brain)
    with transaction() as db:
        credential = db.scalar(select(t.Connection.credential))
    logs = [path.read_bytes() for path in (brain.home.path / "logs").iterdir()]
    assert not any(TOKEN.encode() in data for data in (credential, *logs))
    with configured(secret_key="another key, of thirty-two characters or more"):
        assert "BRAIN_SECRET_KEY" in syncs.sync_connection(syncs.load_connections()[0]).failures[0].reason

    brain.cli("export", "brain.zip")
    with zipfile.ZipFile(brain.folder / "brain.zip") as bundle:
        exported = b"".join(map(bundle.read, bundle.namelist()))
    assert not any(secret in exported for secret in (TOKEN.encode(), credential.hex().encode()))
    start_afresh(brain)
    brain.cli("import", "brain.zip")
    ann = brain.token(user="ann@oak.test")
    assert brain.search(QUESTION, ann) == []
    assert slack.connect(brain) == connection
    assert brain.owner.post("/sync")["queued"] == 0
    assert DECISION in quotes(brain.search(QUESTION, ann))
    assert brain.search(QUESTION) == []
