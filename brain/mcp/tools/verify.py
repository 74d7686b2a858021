"""Tools for claims and time."""

from mcp.types import CallToolResult, TextContent

from brain.access.caller import Caller
from brain.mcp.results import as_json, text_result
from brain.mcp.tool import PackTool, Tool
from brain.timeline.changes import changes
from brain.timeline.resume import Return, build_briefing
from brain.timeline.windows import timeline
from brain.verify.report import verify

CURSOR_TOKENS = 100


def resume_result(caller: Caller, request: Return) -> CallToolResult:
    """The briefing and its cursor. A budget that the cursor would fill gets the briefing alone."""
    has_room = request.tokens >= 2 * CURSOR_TOKENS
    rest = request.model_copy(update={"tokens": request.tokens - CURSOR_TOKENS * has_room})
    briefing = build_briefing(caller, rest, lambda text: as_json({"text": text}))
    if not has_room:
        return text_result(briefing.text)
    shown = TextContent(text=f"{briefing.text}\n\nCursor: {briefing.cursor}")
    return CallToolResult(content=[shown], structured_content={"text": briefing.text, "cursor": briefing.cursor})


TOOLS = [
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
]
