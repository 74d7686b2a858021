"""Tools that find and read evidence."""

from mcp.types import CallToolResult

from brain.access.caller import Caller
from brain.lookup.inspection import inspect as inspect_source
from brain.lookup.search import search
from brain.mcp.results import as_json, text_result
from brain.mcp.tool import PackTool, Tool
from brain.packs.context import build_pack
from brain.packs.views import ContextRequest


def context_result(caller: Caller, request: ContextRequest) -> CallToolResult:
    pack = build_pack(caller, request, lambda text: as_json({"text": text, "abstained": False}))
    return text_result(pack.text, abstained=pack.abstained)


TOOLS = [
    PackTool(
        "brain_context",
        context_result,
        "Start here. Get the company's decisions, constraints, open work and quoted evidence for a task or question, "
        "with citations, inside a token budget. It abstains when nothing relevant is known.",
    ),
    Tool(
        "brain_search",
        search,
        "List the passages of documents, spreadsheets and agent logs that best match a query. "
        "Use it to look something up, or to go further than a pack did.",
    ),
    Tool(
        "brain_inspect",
        inspect_source,
        "Read a source at a locator. Pass an artifact_id and locator from brain_search or another citation, "
        "or widen the locator to see what is around it.",
    ),
]
