"""The prompt by which a person, and not the model, asks for a pack."""

from mcp import types

from brain.access.caller import Caller
from brain.errors import NotFound
from brain.mcp.protocol import parse_arguments
from brain.packs.context import context
from brain.packs.views import ContextRequest

CONTEXT = types.Prompt(
    name="context",
    title="Work with company context",
    description="Put a cited pack of the company's decisions and evidence before a task or question.",
    arguments=[
        types.PromptArgument(name=name, description=field.description, required=field.is_required())
        for name in ("task", "space", "tokens")
        for field in [ContextRequest.model_fields[name]]
    ],
)


def get_prompt(caller: Caller, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
    if asked.name != CONTEXT.name:
        raise NotFound(f"there is no prompt {asked.name!r}")
    filled_in = {name: value for name, value in (asked.arguments or {}).items() if value}  # forms send blanks
    pack = context(caller, parse_arguments(ContextRequest, filled_in))
    message = types.PromptMessage(role="user", content=types.TextContent(text=f"{pack.text}\n\n{pack.task}"))
    return types.GetPromptResult(messages=[message])
