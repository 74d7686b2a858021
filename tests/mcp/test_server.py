import json
import os
import subprocess
from urllib.parse import quote
from uuid import uuid4

import anyio
import httpx2
import mcp
import pytest

from brain.mcp.tools import TOOLS
from brain.packs.budget import count_tokens
from tests.harness import BRAIN

RULE = "We decided that refunds take 30 days."
TASK = "how long do refunds take?"
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def post(url, token=None, **headers):
    headers |= {"Accept": "application/json, text/event-stream"} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    return httpx2.post(url, json=LIST, headers=headers, follow_redirects=False, trust_env=False)


def relay(*flags):
    return mcp.Client(
        mcp.StdioServerParameters(command=BRAIN[0], args=[*BRAIN[1:], "mcp", *flags], env=dict(os.environ))
    )


async def refusal_of(request):
    with pytest.raises(mcp.MCPError) as refusal:
        await request
    return refusal.value.code, refusal.value.message


def over_stdio(*flags, **arguments):
    async def call():
        async with relay(*flags) as session:
            return (await session.list_tools()).tools, await session.call_tool("brain_context", arguments)

    return anyio.run(call)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdk_gets_the_same_pack_over_http(brain, mode):
    brain.load(brain.write("refunds.md", RULE))

    async def call():
        async with brain.mcp(mode=mode) as session:
            return await session.call_tool("brain_context", {"task": TASK})

    result, pack = anyio.run(call), brain.pack(TASK)
    assert result.content[0].text == pack["text"]


def test_stdio_is_read_only_and_leaves_out_private_sources_unless_told(brain):
    brain.load(brain.write("refunds.md", RULE))
    brain.load(brain.write("secret.md", "Refunds for the board take 2 days."), classification="confidential")
    tools, result = over_stdio(task=TASK)
    assert {"brain_context", "brain_search", "brain_inspect"} <= {tool.name for tool in tools}
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert (RULE in result.content[0].text, "board" in result.content[0].text) == (True, False)
    assert brain.owner.get("/audit", agent="stdio")["entries"][0]["event"] == "pack"
    more, result = over_stdio("--allow-private", "--toolsets", "memory", task=TASK)
    assert "board" in result.content[0].text
    assert {tool.name for tool in more} - {tool.name for tool in tools} == {"brain_recall", "brain_explain"}


def test_a_read_only_agent_pays_little_for_its_tools_and_can_ask_for_them_all(brain):
    tools = post(f"{brain.url}/mcp", brain.token(agent=True).token).json()["result"]["tools"]
    assert {"brain_query", "brain_browse"} <= {tool["name"] for tool in tools}
    assert count_tokens(json.dumps(tools)) <= 1500
    assert len(post(f"{brain.url}/mcp?toolsets=all", brain.owner.token).json()["result"]["tools"]) == len(TOOLS)
    assert "choose from" in post(f"{brain.url}/mcp?toolsets=rare", brain.owner.token).json()["error"]["message"]


def test_every_stdout_line_is_json_rpc_even_with_debug_logging(brain):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    env = os.environ | {"BRAIN_LOG_LEVEL": "debug"}
    with subprocess.Popen([*BRAIN, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as server:
        for message in (
            {"id": 0, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            LIST,
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        rest, _ = server.communicate()
    assert [(reply["jsonrpc"], reply["id"]) for reply in replies] == [("2.0", 0), ("2.0", 1)]
    assert rest == ""


def test_search_then_inspect(brain):
    brain.load(brain.write("refunds.md", RULE))
    [found] = brain.call_tool("brain_search", query="refunds").structured_content["results"]
    opened = brain.call_tool("brain_inspect", artifact_id=found["artifact_id"], locator=found["locator"])
    assert opened.structured_content["quote"] == RULE


@pytest.mark.parametrize("door", ["http", "stdio"])
def test_the_prompt_and_resources_give_only_what_the_caller_may_read(brain, door):
    shown, unknown = brain.load(brain.write("refunds.md", RULE)), str(uuid4())
    hidden = brain.load(brain.write("secret.md", "Refunds for the board take 2 days."), classification="confidential")
    ana = brain.user("ana", read="/acme")

    async def use():
        async with brain.mcp(ana) if door == "http" else relay() as session:
            [prompt] = (await session.list_prompts()).prompts
            [message] = (await session.get_prompt(prompt.name, {"task": TASK, "space": "", "tokens": "500"})).messages
            assert message.content.text == f"{brain.pack(TASK, ana, tokens=500)['text']}\n\n{TASK}"
            assert "task: Field required" in (await refusal_of(session.get_prompt(prompt.name, {})))[1]

            assert (await session.list_resources()).resources == []
            [template] = (await session.list_resource_templates()).resource_templates

            def read(id, locator='{"lines":[1,1]}'):
                return session.read_resource(template.uri_template.format(artifact_id=id, locator=quote(locator)))

            assert json.loads((await read(shown)).contents[0].text)["quote"] == RULE
            assert brain.owner.get("/audit", artifact=shown)["entries"][0]["event"] == "inspect"
            code, words = await refusal_of(read(hidden))
            assert (code, words.replace(hidden, unknown)) == await refusal_of(read(unknown))
            assert "not JSON" in (await refusal_of(read(shown, "lines 1")))[1]
            assert "has the form" in (await refusal_of(session.read_resource("brain://elsewhere")))[1]

    anyio.run(use)


def test_a_caller_cannot_state_who_they_are(brain):
    result = brain.call_tool("brain_search", brain.user("ana"), query="refunds", user="owner")
    assert result.is_error
    assert "user: Extra inputs are not permitted" in result.content[0].text


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_both_paths_answer_without_a_redirect(brain, path):
    assert post(brain.url + path, brain.owner.token).json()["result"]["tools"]


@pytest.mark.parametrize("token", [None, "brain_wrong"])
def test_without_a_valid_token_the_challenge_leads_to_the_metadata(brain, token):
    refusal = post(f"{brain.url}/mcp", token)
    assert refusal.status_code == 401
    assert httpx2.get(refusal.headers["WWW-Authenticate"].split('"')[1]).json()["resource"] == f"{brain.url}/mcp"


def test_a_proxys_host_needs_the_setting_that_the_refusal_names(brain):
    for header, value, status in (("Host", "brain.example.com", 421), ("Origin", "https://brain.example.com", 403)):
        refusal = post(f"{brain.url}/mcp", brain.owner.token, **{header: value})
        assert (refusal.status_code, "BRAIN_ALLOWED_HOSTS" in refusal.text) == (status, True)
    with brain.second_api(allowed_hosts="other.example.com, brain.example.com") as url:
        assert post(f"{url}/mcp", brain.owner.token, Host="brain.example.com:8443").status_code == 200
