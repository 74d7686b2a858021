import json
import re

import anyio

from brain.mcp.results import json_result
from brain.mcp.tools import TOOLS
from brain.packs.budget import count_tokens
from brain.tables.views import Result
from tests.memory.review.memories import agent_of, propose

PRODUCTS = ["lamps", "desks", "chairs", "rugs", "shelves", "mirrors", "clocks", "beds"]
FILLER = 'The clerk checks the "receipt" and the box before the refund is paid. ' * 8


def load_manual(brain):
    sections = [f"## Refunds for {product}\n\n{FILLER}That is all for {product}." for product in PRODUCTS]
    return brain.load(brain.write("manual.md", "\n\n".join(sections)))


def test_each_part_of_every_tools_reply_fits_its_budget(brain):
    decisions = [f"We decided that refunds for {product} take {n + 2} days." for n, product in enumerate(PRODUCTS)]
    brain.log("chat.jsonl", *(("Ana", decision) for decision in decisions))
    brain.register(brain.folder / "chat.jsonl")
    brain.register(brain.write("stock.csv", "Item,Count\nlamps,4\ndesks,2"))
    manual = load_manual(brain)
    propose(agent_of(brain.owner), "The canteen serves soup.")
    first, second, *_ = (memory["id"] for memory in brain.owner.get("/memories")["memories"])
    episode = brain.owner.get("/episodes")["episodes"][0]["id"]
    place = {"artifact_id": manual, "locator": {"lines": [1, 99]}}
    arguments = {
        "brain_context": {"task": "how long do refunds take?"},
        "brain_search": {"query": "refunds"},
        "brain_inspect": place,
        "brain_query": {"tables": {"t": "stock.csv"}, "sql": "FROM t, range(99)"},
        "brain_verify": {"claim": decisions[0]},
        "brain_episode": {"id": episode},
        "brain_why": {"node": first},
        "brain_trace": {"source": first, "target": second},
        "brain_link": {"source": first, "target": second, "kind": "depends_on", "reason": "stock", "evidence": place},
        "brain_explain": {"id": first},
        "brain_propose": {"statement": decisions[0], "space": "/acme"},
        "brain_turn": {"action": "add", "session": "s", "text": FILLER},
        "brain_review": {"action": "inbox"},
    }

    async def call_every_tool():
        async with brain.mcp() as session:
            assert all("tokens" in tool.input_schema["properties"] for tool in (await session.list_tools()).tools)
            for tool in TOOLS:
                for budget in (100, 800):
                    result = await session.call_tool(tool.name, arguments.get(tool.name, {}) | {"tokens": budget})
                    [content] = result.content
                    assert not result.is_error, (tool.name, content.text)
                    assert count_tokens(content.text) <= budget, tool.name
                    assert count_tokens(json.dumps(result.structured_content, ensure_ascii=False)) <= budget, tool.name

    anyio.run(call_every_tool)


def test_a_cut_reply_keeps_the_best_says_so_and_gives_no_cursor_past_the_cut(brain):
    manual = load_manual(brain)
    whole = brain.call_tool("brain_search", query="refunds").structured_content
    cut = brain.call_tool("brain_search", query="refunds", tokens=1000).structured_content
    assert ("cut" in whole, "cut" in cut) == (False, True)
    assert 1 < len(cut["results"]) < len(whole["results"])
    assert cut["results"] == whole["results"][: len(cut["results"])]

    place = {"artifact_id": manual, "locator": {"lines": [1, 99]}}
    whole = brain.call_tool("brain_inspect", **place).structured_content
    cut = brain.call_tool("brain_inspect", **place, tokens=600).structured_content
    rest = brain.call_tool("brain_inspect", handle=re.search(r"@[\w+]+", cut["cut"])[0]).structured_content
    assert whole["quote"] == f"{cut['quote']}\n\n{rest['heading']}\n{rest['quote']}"
    assert (cut["locator"]["lines"][1] < rest["locator"]["lines"][0], "cut" in rest) == (True, False)

    for statement in ("The canteen serves soup.", "The depot opens on Saturdays.", "Invoices go out on Mondays."):
        propose(brain.owner, statement)
    assert brain.call_tool("brain_recall", limit=2).structured_content["cursor"]
    cut = brain.call_tool("brain_recall", limit=2, tokens=500).structured_content
    assert cut.keys() == {"cut", "memories", "unquoted"}


def test_a_cut_result_keeps_its_columns_and_whole_rows_and_then_shortens_long_strings():
    result = Result(columns=list("abc"), truncated=False, warnings=[], rows=[[FILLER * 9, 2, 3]] * 2, citations=[])
    cut = json_result(result, 400).structured_content
    [[text, *figures]] = cut["rows"]
    assert (cut["columns"], figures, text[-1]) == (list("abc"), [2, 3], "…")
