"""Every tool. Those for memories take arguments of their own, and are in `memory_tools`."""

from mcp.types import CallToolResult, TextContent

from brain.access.caller import Caller
from brain.episodes.listing import list_episodes, list_sessions
from brain.graph import links, queries
from brain.lookup.inspection import inspect as inspect_source
from brain.lookup.search import search
from brain.mcp import memory_tools
from brain.mcp.results import as_json, text_result
from brain.mcp.tool import PackTool, Tool
from brain.packs.context import build_pack
from brain.packs.views import ContextRequest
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
        "Read a source. Pass a pack's @handle, or a citation's artifact_id and locator. "
        "Widen the locator to see what is around it.",
    ),
    Tool(
        "brain_verify",
        verify,
        "Check one claim before acting on it. The verdict is supported, contradicted, disputed or unknown, with quotes "
        "on each side, stated causes and what is missing. Given a question, it finds the evidence that answers it.",
    ),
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
    Tool("brain_link", links.add_link, "Record a link that you have evidence for, such as a cause.", Action.WRITE),
    *memory_tools.TOOLS,
]
