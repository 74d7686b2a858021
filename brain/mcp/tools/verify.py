"""Tools for claims and time."""

from brain.mcp.tool import Tool
from brain.timeline.changes import changes
from brain.timeline.resuming import resume
from brain.timeline.travelling import timeline
from brain.verify.verifying import verify

TOOLS = [
    Tool(
        "brain_verify",
        verify,
        "Check one claim before acting on it. The verdict is supported, contradicted, disputed or unknown, with quotes "
        "on each side, stated causes and what is missing. Given a question, it finds the evidence that answers it.",
    ),
    Tool(
        "brain_resume",
        resume,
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
