"""Every tool. Those for memories take arguments of their own, and are in `memory_tools`."""

from dataclasses import replace

from mcp.types import CallToolResult, TextContent

from brain.access.caller import Caller
from brain.episodes.listing import list_episodes, list_sessions
from brain.graph import links, queries
from brain.lookup.browsing import browse
from brain.lookup.inspection import DEFAULT_TOKENS, InspectRequest, read_place
from brain.lookup.search import search
from brain.mcp import memory_tools
from brain.mcp.results import as_json, json_result, text_result
from brain.mcp.tool import PackTool, Tool, Toolset
from brain.packs.context import build_pack
from brain.packs.views import ContextRequest
from brain.tables.query import query
from brain.timeline.changes import changes
from brain.timeline.resume import ResumeRequest, build_briefing
from brain.timeline.windows import timeline
from brain.verify.report import verify
from policies.facts import Action


def context_result(caller: Caller, request: ContextRequest) -> CallToolResult:
    pack = build_pack(caller, request, lambda text: as_json({"text": text, "abstained": False}))
    return text_result(pack.text, abstained=pack.abstained)


CURSOR_TOKENS = 100


def resume_result(caller: Caller, request: ResumeRequest) -> CallToolResult:
    """The briefing and its cursor. A budget that the cursor would fill gets the briefing alone."""
    has_room = request.tokens >= 2 * CURSOR_TOKENS
    rest = request.model_copy(update={"tokens": request.tokens - CURSOR_TOKENS * has_room})
    briefing = build_briefing(caller, rest, lambda text: as_json({"text": text}))
    if not has_room:
        return text_result(briefing.text)
    shown = TextContent(text=f"{briefing.text}\n\nCursor: {briefing.cursor}")
    return CallToolResult(content=[shown], structured_content={"text": briefing.text, "cursor": briefing.cursor})


def inspect_result(caller: Caller, request: InspectRequest) -> CallToolResult:
    budget = request.tokens or DEFAULT_TOKENS
    within = request.model_copy(update={"tokens": budget})
    inspected = read_place(caller, within, lambda cited: as_json(cited.model_dump(mode="json", exclude_defaults=True)))
    return json_result(inspected, budget, is_terse=True)


HISTORY_TOOLS = [
    PackTool(
        "brain_resume",
        resume_result,
        "Pick up where work left off: the current state, recent decisions, constraints, open work and next steps, "
        "inside a token budget. Keep the cursor for brain_changes.",
    ),
    Tool("brain_changes", changes, "List the memories that were added, superseded or retracted since a cursor."),
    Tool(
        "brain_timeline",
        timeline,
        "List episodes and memories in order of time, for a space, topic or entity: at, around, before or after a time "
        "or an item.",
    ),
    Tool("brain_sessions", list_sessions, "List agent sessions and meetings, with their project and participants."),
    Tool(
        "brain_episodes",
        list_episodes,
        "Find past stretches of work: what was tried and how it ended. Query by topic, or by a file or ticket.",
    ),
    Tool("brain_episode", queries.open_episode, "Open one episode: its outcome, its memories, and what it touched."),
    Tool("brain_why", queries.why, "What led to a memory, episode or event: chains of stated causes, each cited."),
    Tool("brain_trace", queries.trace, "Show how two memories, episodes, files or events are connected."),
]

TOOLS = [
    PackTool(
        "brain_context",
        context_result,
        "Start here. Get cited decisions, constraints and quotes for a task or question. It abstains if nothing "
        "answers. Every tool's reply fits `tokens`. space is a path such as /acme/hr, as_of is a date, and project is "
        "your working folder.",
    ),
    Tool(
        "brain_search",
        search,
        "List the passages that best match a query, to go further than a pack did. With exact, find that very text. "
        "Filter by part of a path, kind, author, or dates such as 2025-06.",
        is_terse=True,
    ),
    PackTool(
        "brain_inspect",
        inspect_result,
        'Read a source at a pack\'s @handle, or at an artifact_id and a locator such as {"lines":[1,9]}. Add its '
        "whole section, or a number of passages before and after.",
    ),
    Tool(
        "brain_browse",
        browse,
        "List a folder, or a file's outline and tables. path is a name, a path or an artifact_id. With tables, list "
        "every table and its columns.",
        is_terse=True,
    ),
    Tool(
        "brain_query",
        query,
        "Run one DuckDB SELECT for exact totals, counts, lists and joins. tables maps SQL names to table ids: "
        '{"t":"ID"}. t has no total rows; t_text has every cell as written.',
        is_terse=True,
    ),
    Tool(
        "brain_verify",
        verify,
        "Check a claim: supported, contradicted, disputed or unknown, with quotes on each side.",
    ),
    *(replace(tool, toolset=Toolset.HISTORY) for tool in HISTORY_TOOLS),
    Tool("brain_link", links.add_link, "Record a link that you have evidence for, such as a cause.", Action.WRITE),
    *memory_tools.TOOLS,
]
