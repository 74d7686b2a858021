"""The MCP server behind `/mcp`."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server

from brain.access.caller import Caller
from brain.errors import BrainError, NotFound
from brain.mcp import prompts, resources
from brain.mcp.protocol import Context, failure, new_server
from brain.mcp.tool import Tool, Toolset
from brain.mcp.tools import TOOLS
from policies.facts import Action

log = logging.getLogger(__name__)

P = TypeVar("P")
R = TypeVar("R")


def build_server() -> Server[Any]:
    templates = types.ListResourceTemplatesResult(resource_templates=[resources.CITATION])
    return new_server(
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        on_list_prompts=_constant_handler(types.ListPromptsResult(prompts=[prompts.CONTEXT])),
        on_get_prompt=_make_handler(prompts.get_prompt),
        on_list_resources=_constant_handler(types.ListResourcesResult(resources=[])),
        on_list_resource_templates=_constant_handler(templates),
        on_read_resource=_make_handler(resources.read_citation),
    )


def caller_in(context: Context) -> Caller:
    """`McpEndpoint` has authenticated the request. If it has not, this raises, so no caller is ever assumed."""
    caller: Caller = context.request.state.caller  # type: ignore[union-attr]
    return caller


def _constant_handler(result: R) -> Callable[[Context, object], Awaitable[R]]:
    async def handle(_context: Context, _params: object) -> R:
        return result

    return handle


def _make_handler(work: Callable[[Caller, P], R]) -> Callable[[Context, P], Awaitable[R]]:
    """Run it for the caller, off the event loop, with its errors in MCP's form."""

    async def handle(context: Context, params: P) -> R:
        try:
            return await to_thread.run_sync(work, caller_in(context), params)
        except BrainError as error:
            code = types.INVALID_PARAMS if error.status < 500 else types.INTERNAL_ERROR
            raise MCPError(code, str(error).encode(errors="replace").decode()) from None
        except Exception:
            log.exception("an MCP request failed")
            raise MCPError(types.INTERNAL_ERROR, "an internal error; the server's log has its trace") from None

    return handle


async def _list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    actions, toolsets = caller_in(context).actions, _find_toolsets(context)
    tools = [_describe(tool) for tool in TOOLS if tool.action in actions and tool.toolset in toolsets]
    return types.ListToolsResult(tools=tools)


def _find_toolsets(context: Context) -> set[Toolset]:
    """They are named in the URL, since not every client can add a header."""
    asked = context.request.query_params.get("toolsets", "")  # type: ignore[union-attr]
    names = set(filter(None, asked.replace(" ", "").split(",")))
    if not names <= {"all", *Toolset}:
        raise MCPError(types.INVALID_PARAMS, f"toolsets: choose from all, {', '.join(Toolset)}")
    return {toolset for toolset in Toolset if toolset is Toolset.DEFAULT or names & {"all", toolset}}


async def _call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        return await _make_handler(_run)(context, call)
    except MCPError as error:
        return failure(error.message)


def _run(caller: Caller, call: types.CallToolRequestParams) -> types.CallToolResult:
    tool = next((tool for tool in TOOLS if tool.name == call.name), None)
    if tool is None:
        raise NotFound(f"there is no tool {call.name!r}")
    caller.require(tool.action)  # a client can call a tool that it was not shown
    return tool.call(caller, call.arguments or {})


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.action == Action.READ, open_world_hint=False)
    if not hints.read_only_hint:  # the hint means nothing otherwise
        hints.destructive_hint = tool.action == Action.REVIEW
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)
