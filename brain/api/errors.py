"""Every error as `{"error": "..."}`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from brain.access.oidc import READ_SCOPE
from brain.errors import BrainError, RateLimited, Unauthenticated
from brain.messages import describe_problems
from brain.web.hosts import metadata_url


def install(app: FastAPI) -> None:
    for kind in (BrainError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, error_response)


def error_response(request: Request, error: Exception) -> JSONResponse:
    match error:
        case Unauthenticated():
            # Unless a scope is named here, an MCP client asks for every scope that the metadata lists.
            challenge = f'Bearer resource_metadata="{metadata_url(request)}", scope="{READ_SCOPE}"'
            return _reply(error.status, str(error), {"WWW-Authenticate": challenge})
        case RateLimited():
            return _reply(error.status, str(error), {"Retry-After": str(error.retry_after)})
        case BrainError():
            return _reply(error.status, str(error))
        case RequestValidationError():
            return _reply(422, describe_problems(error.errors()))
        case HTTPException():
            return _reply(error.status_code, error.detail, dict(error.headers or {}))
    return _reply(500, "an internal error; the server's log has its trace")


def _reply(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
