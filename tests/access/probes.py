"""Every read that a caller can make, built from the route and tool tables.

Requests are filled in by field name. A new route or tool is covered as it is, or fails here for want of a value.
"""

import inspect
import json
from itertools import product

import anyio

from brain.api.routes import ROUTES
from brain.errors import BrainError
from brain.evidence.anchors import write_anchor
from brain.mcp.tools import TOOLS
from policies.facts import Action

QUESTION = "why does the Kafka refund in budget.xlsx take 30 days?"
WORDS = {
    "query": [QUESTION, "heron salary", 'latest "refunds" for Herron'],
    "task": [QUESTION],
    "question": [QUESTION, "what is the total of days in a-book?", "what is the total salary in a-book?"],
    "claim": ["Refunds take 30 days."],
    "node": ["slow refunds", "budget.xlsx"],
    "source": ["slow refunds"],
    "target": ["/b"],
    "user": ["reader"],
    "since": ["2020-01-01T00:00:00Z"],
    "tables": [{"t": "a-book.xlsx"}, {"t": "budget.xlsx"}],
    "sql": ["FROM t", "SELECT Salary FROM t"],
    "locator": [{"lines": [1, 9]}, {"sheet": "Secret", "range": "A1:C9"}],
}
ANCHOR = write_anchor(["The Kafka queue is full due to the heron salary export."])
ID_FIELDS = {"id", "artifact_id", "node"}
VARIATIONS = [
    {"exact": True, "query": "refunds"},
    {"until": "2030", "path": "*.md"},
    {"limit": 2},
    {"space": "/b"},
    {"as_of": "2026-03-04T09:01:00Z"},
    {"topic": "refunds"},
    {"lifecycle": "rejected"},
    {"availability": "missing"},
]


def requests_for(model, ids, folder):
    """Only what is required, and then each variation that the request takes."""
    fields = model.model_fields if model else {}
    required = [name for name, field in fields.items() if field.is_required() or name == "query"]
    if "handle" in fields:
        required += ["artifact_id", "locator"]
    choices = [WORDS.get(name, []) + ids * (name in ID_FIELDS) for name in required]
    assert all(choices), f"give tests/access/probes.py a value for each of {required}"
    plain = [dict(zip(required, values, strict=True)) for values in product(*choices)]
    unranked = [{}] * ("query" in fields and not fields["query"].is_required())
    variations = [*VARIATIONS, {"project": str(folder)}]  # it holds both visible and hidden files
    varied = [(unranked or plain)[0] | variation for variation in variations if variation.keys() <= fields.keys()]
    if "path" in fields and not required:
        varied += [{"path": path} for path in [*ids, str(folder), "hidden", "budget.xlsx"]] + [{"tables": True}]
    if "artifact" in fields:
        varied += [{"artifact": id} for id in ids]
    if "anchor" in fields:
        varied += [place | {"anchor": ANCHOR} for place in plain[:4]]
    if "section" in fields:
        varied += [place | {"section": True, "after": 9} for place in plain[:4]]
    return plain + unranked + varied


def answers(brain, client, ids, only=""):
    """What each read gives the client, errors included. With `only`, just the reads that name it."""
    streamed = {} if only else _over_stream(client)
    return streamed | _over_http(client, ids, only, brain.folder) | anyio.run(_over_mcp, brain, client, ids, only)


def _over_http(client, ids, only, folder):
    given = {}
    for route in (route for route in ROUTES if not route.writes):
        request = inspect.signature(route.use_case).parameters.get("request")
        model, send = request and request.annotation, getattr(client, route.method.lower())
        for id, fields in product(ids if "{id}" in route.path else [""], requests_for(model, ids, folder)):
            if only not in f"{id}{fields}":
                continue
            try:
                reply = send(route.path.format(id=id), **fields)
                if reply.get("cursor") and "cursor" in model.model_fields:
                    reply["next"] = send(route.path, **fields | {"cursor": reply["cursor"]})
            except BrainError as error:
                reply = {"error": str(error), "status": error.status}
            given[route.path, id, json.dumps(fields)] = _comparable(reply)
    return given


def _over_stream(client):
    """It is not in the table of routes, since it gives many replies."""
    return {
        ("/ask/stream", "", question): {"events": list(client.stream("/ask/stream", question=question))}
        for question in WORDS["question"]
    }


async def _over_mcp(brain, client, ids, only):
    async with brain.mcp(client) as session:
        given = {("tools", "", ""): {"names": [tool.name for tool in (await session.list_tools()).tools]}}
        for tool in (tool for tool in TOOLS if tool.action == Action.READ):
            for fields in (fields for fields in requests_for(tool.request, ids, brain.folder) if only in str(fields)):
                result = await session.call_tool(tool.name, fields)
                reply = {"error": result.content[0].text} if result.is_error else result.structured_content
                given[tool.name, "", json.dumps(fields)] = _comparable(reply)
        return given


def _comparable(reply):
    """Each pack has an id of its own."""
    return reply | {"id": None} if "abstained" in reply else reply
