"""MCP over HTTP. Callers are authenticated exactly as under `/v1`, and then handed to the SDK's transport."""

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from brain.access import oidc
from brain.api.callers import caller_of
from brain.mcp.server import build_server
from brain.settings import settings
from brain.web.hosts import base_url, is_own_host, require_own_host


class McpEndpoint:
    def __init__(self) -> None:
        self.transport = StreamableHTTPSessionManager(build_server(), json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        require_own_host(request)
        origin = request.headers.get("Origin")
        if origin and not is_own_host(origin):
            raise HTTPException(403, "this Origin is not allowed; add its name to BRAIN_ALLOWED_HOSTS")
        request.state.caller = await run_in_threadpool(caller_of, request)
        if request.method != "POST":
            raise HTTPException(405, "this endpoint is stateless, and takes only POST", {"Allow": "POST"})
        await self.transport.handle_request(scope, receive, send)


def resource_metadata(request: Request) -> dict[str, object]:
    """RFC 9728, by which an MCP client finds the identity provider."""
    issuer = settings().oidc_issuer
    provider = {"authorization_servers": [issuer], "scopes_supported": oidc.SCOPES} if issuer else {}
    return {"resource": f"{base_url(request)}/mcp", "bearer_methods_supported": ["header"], **provider}
