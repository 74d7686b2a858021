"""The MCP server behind `/mcp`."""

import logging
from typing import Any

from anyio import to_thread
from mcp import types
from mcp.server import Server
from pydantic import BaseModel, ValidationError

from brain.access.caller import Caller
from brain.errors import BrainError, Forbidden, Invalid, NotFound
from brain.mcp.protocol import Context, failure, new_server
from brain.mcp.tool import Tool
from brain.mcp.tools import TOOLS
from brain.messages import describe_problems
from policies.facts import Action

log = logging.getLogger(__name__)


def build_server() -> Server[Any]:
    return new_server(on_list_tools=_list_tools, on_call_tool=_call_tool)


def caller_in(context: Context) -> Caller:
    """The gate has put it there. Without the gate this raises, so no caller is ever assumed."""
    caller: Caller = context.request.state.caller  # type: ignore[union-attr]
    return caller


async def _list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_describe(tool) for tool in TOOLS if tool.action in caller_in(context).actions])


async def _call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        reply = await to_thread.run_sync(_run, caller_in(context), call.name, call.arguments or {})
    except BrainError as error:
        return failure(str(error))
    except Exception:
        log.exception("a tool call failed")
        return failure("an internal error; the server's log has its trace")
    text = getattr(reply, "text", None) or reply.model_dump_json(exclude_none=True)
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=reply.model_dump(mode="json")
    )


def _run(caller: Caller, name: str, arguments: dict[str, Any]) -> BaseModel:
    if (tool := next((tool for tool in TOOLS if tool.name == name), None)) is None:
        raise NotFound(f"there is no tool {name!r}")
    if tool.action not in caller.actions:  # a client can call a tool that it was not shown
        raise Forbidden(f"this token may not {tool.action}")
    try:
        request = tool.request.model_validate(arguments)
    except ValidationError as error:
        raise Invalid(describe_problems(error.errors())) from None
    return tool.use_case(caller, request)


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.action == Action.READ, destructive_hint=tool.action == Action.REVIEW, open_world_hint=False
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.request.model_json_schema(), annotations=hints
    )
