"""From a request's bearer token and headers to its caller."""

from fastapi import Request

from brain.access.authentication import authenticate
from brain.access.caller import Caller
from brain.access.limits import count_request
from brain.errors import Invalid, Unauthenticated
from connectors.cleaning import one_line
from policies.facts import Action, Classification


def bearer_of(request: Request) -> Caller:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("send `Authorization: Bearer TOKEN`; `brain token create` gives a token")
    caller = narrow_to_agent(authenticate(token.strip()), request)
    count_request(caller)
    return caller


def narrow_to_agent(caller: Caller, request: Request) -> Caller:
    """A program that holds a person's token can act as their agent. These headers only ever take rights away."""
    if (agent := request.headers.get("Brain-Agent")) is None:
        return caller
    try:
        actions = [Action(name.strip()) for name in request.headers.get("Brain-Actions", "read").split(",")]
        ceiling = Classification(request.headers.get("Brain-Ceiling", "internal"))
    except ValueError:
        raise Invalid("Brain-Actions lists actions, and Brain-Ceiling names a classification") from None
    return caller.as_agent(one_line(agent, limit=100) or "agent", actions, ceiling)
