"""`brain mcp`: a relay from stdio to `/mcp`, so that models stay warm in one process and tools are defined once."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from urllib.parse import urlencode

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from pydantic import BaseModel

from brain.client import Client
from brain.errors import BrainError
from brain.mcp.protocol import Context, failure, new_server

R = TypeVar("R", bound=BaseModel)


def relay(connect: Callable[[], Client], toolsets: str = "") -> None:
    """`connect` is called for each request, so the relay outlives a restart of the brain."""

    def forward(method: str, result: type[R]) -> Callable[[Context, Any], Awaitable[R]]:
        def ask(params: BaseModel | None) -> R:
            arguments = {}
            if params:
                arguments = params.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"meta"})
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": arguments}
            try:
                reply = connect().request("POST", f"/mcp?{urlencode({'toolsets': toolsets})}", message)
            except BrainError as error:
                if result is types.CallToolResult:
                    return result.model_validate(failure(str(error)))
                raise MCPError(types.INTERNAL_ERROR, str(error)) from None
            if "error" in reply:
                raise MCPError(reply["error"]["code"], reply["error"]["message"])
            return result.model_validate(reply["result"])

        async def handle(_: Context, params: BaseModel | None) -> R:
            return await anyio.to_thread.run_sync(ask, params)

        return handle

    server = new_server(
        on_list_tools=forward("tools/list", types.ListToolsResult),
        on_call_tool=forward("tools/call", types.CallToolResult),
        on_list_prompts=forward("prompts/list", types.ListPromptsResult),
        on_get_prompt=forward("prompts/get", types.GetPromptResult),
        on_list_resources=forward("resources/list", types.ListResourcesResult),
        on_list_resource_templates=forward("resources/templates/list", types.ListResourceTemplatesResult),
        on_read_resource=forward("resources/read", types.ReadResourceResult),
    )
    anyio.run(_serve, server)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
