"""From a request's headers to its caller."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from brain.access.caller import Caller
from brain.access.limits import count_request
from brain.console import sessions
from brain.web.bearer import bearer_of, narrow_to_agent

_DOCUMENTED = HTTPBearer(auto_error=False)


def caller_of(request: Request, _: Annotated[object, Depends(_DOCUMENTED)] = None) -> Caller:
    """The holder of a bearer token, or of a session in the console."""
    if sessions.KEY_HEADER not in request.headers:
        return bearer_of(request)
    caller = narrow_to_agent(sessions.resume(request), request)
    count_request(caller)
    return caller
