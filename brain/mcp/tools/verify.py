"""Tools for claims and time."""

from brain.access.caller import Caller
from brain.mcp.tool import PackTool, Tool
from brain.packs.fitting import count_tokens
from brain.timeline.changes import changes
from brain.timeline.resuming import Return, resume
from brain.timeline.travelling import timeline
from brain.verify.verifying import verify

CURSOR_TOKENS = 100
FEWEST_TOKENS = 100


def resume_text(caller: Caller, request: Return) -> str:
    """The briefing and its cursor. A budget that cannot hold both gets the briefing."""
    room = max(request.tokens - CURSOR_TOKENS, FEWEST_TOKENS)
    briefing = resume(caller, request.model_copy(update={"tokens": room}))
    text = f"{briefing.text}\n\nCursor: {briefing.cursor}"
    return text if count_tokens(text) <= request.tokens else briefing.text


TOOLS = [
    Tool(
        "brain_verify",
        verify,
        "Check one claim before acting on it. The verdict is supported, contradicted, disputed or unknown, with quotes "
        "on each side, stated causes and what is missing. Given a question, it finds the evidence that answers it.",
    ),
    PackTool(
        "brain_resume",
        resume_text,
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
