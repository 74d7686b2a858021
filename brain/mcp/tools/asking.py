"""Tools that find and read evidence."""

from brain.access.caller import Caller
from brain.evidence.inspection import inspect as inspect_source
from brain.mcp.tool import PackTool, Tool
from brain.packs.context import context
from brain.packs.views import ContextRequest
from brain.retrieval.search import search


def context_text(caller: Caller, request: ContextRequest) -> str:
    return context(caller, request).text


TOOLS = [
    PackTool(
        "brain_context",
        context_text,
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
