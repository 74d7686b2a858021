"""SCIM over HTTP. Its errors, too, have SCIM's own form."""

import json

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from brain.errors import BrainError
from brain.web.bearer import bearer_of
from brain.web.hosts import base_url

PREFIX = "/scim/v2"

router = APIRouter(prefix=PREFIX, include_in_schema=False)


@router.api_route("/{path:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def provision(request: Request, path: str) -> Response:
    # These take most of a second to import, and most brains never need them.
    from scim2_server.requests import ScimRequest

    from brain.scim.requests import describe_error, serve_request

    try:
        caller = await run_in_threadpool(bearer_of, request)
        root, body = base_url(request) + PREFIX, await request.body()
        asked = ScimRequest(request.method, root, f"/{path}", request.query_params, request.headers, body)
        reply = await run_in_threadpool(serve_request, caller, asked)
    except BrainError as error:
        reply = describe_error(error)
    return Response(None if reply.body is None else json.dumps(reply.body), reply.status, reply.headers)
