"""Short ways to propose, review and list."""

from uuid import UUID

from brain.access.caller import Caller
from brain.ingest import removal

THIRTY, FOURTEEN = "The refund window is 30 days.", "The refund window is 14 days."
REFUNDS = "how long is the refund window?"


def propose(client, statement, **options):
    bound = options.keys() & {"revises", "evidence"}
    return client.post("/memories", statement=statement, **({} if bound else {"space": "/acme"}) | options)


def review(client, verdict, *memories, **options):
    ids = [memory["id"] for memory in memories]
    return client.post("/memories/review", ids=ids, verdict=verdict, **{"reason": "checked"} | options)["memories"]


def resolve(client, conflict, **options):
    return client.post(f"/conflicts/{conflict['id']}/resolve", **options)["memories"]


def forget(id):
    removal.forget(Caller("owner"), UUID(str(id)))


def listed(client, **filters):
    return client.get("/memories", **filters)["memories"]


def inbox(client):
    return client.get("/memories/inbox")["memories"]


def conflicts(client):
    return client.get("/conflicts")["conflicts"]


def explain(client, memory):
    return client.get(f"/memories/{memory['id']}/explain")


def statements(memories):
    return [memory["statement"] for memory in memories]


def colleague(brain, name, *actions, space="/acme"):
    return brain.user(name, **dict.fromkeys(("read", *actions), space))


def agent_of(client, name="helper", **rights):
    return client.as_agent(name, **{"write": True} | rights)
