"""Every use case under `/v1`. Each takes the caller, then an `id` if its path has one, then its request."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query

from brain.access import admin, explanations, tokens
from brain.access.caller import Caller
from brain.api.callers import caller_of
from brain.episodes import listing as episodes
from brain.evidence import inspection, moving, registration
from brain.evidence import listing as artifacts
from brain.jobs import understanding
from brain.ledger import audit
from brain.memory import listing as memories
from brain.packs import context
from brain.retrieval import search


@dataclass(frozen=True, slots=True)
class Route:
    """Unless it `writes`, a route is held to the promise that hidden things have no effect on its answer."""

    method: Literal["GET", "POST", "DELETE"]
    path: str
    use_case: Callable[..., Any]
    writes: bool = False


ROUTES = [
    Route("POST", "/context", context.context),
    Route("GET", "/packs/{id}", context.get_pack),
    Route("POST", "/search", search.search),
    Route("POST", "/inspect", inspection.inspect),
    #
    Route("POST", "/artifacts", registration.register, writes=True),
    Route("GET", "/artifacts", artifacts.list_artifacts),
    Route("GET", "/artifacts/{id}", artifacts.get_artifact),
    Route("POST", "/artifacts/{id}/move", moving.move, writes=True),
    Route("GET", "/artifacts/{id}/preview", understanding.preview),
    Route("POST", "/understand", understanding.understand, writes=True),
    Route("POST", "/understand/progress", understanding.progress),
    #
    Route("GET", "/sessions", episodes.list_sessions),
    Route("GET", "/episodes", episodes.list_episodes),
    #
    Route("GET", "/memories", memories.list_memories),
    #
    Route("GET", "/me", admin.whoami),
    Route("GET", "/spaces", admin.list_spaces),
    Route("GET", "/policy", admin.show_policy),
    Route("POST", "/policy", admin.amend_policy, writes=True),
    Route("GET", "/policy/export", admin.export_policy),
    Route("GET", "/policy/explain", explanations.explain),
    Route("GET", "/policy/who", explanations.who),
    Route("POST", "/tokens", tokens.create_token, writes=True),
    Route("GET", "/tokens", tokens.list_tokens),
    Route("DELETE", "/tokens/{id}", tokens.revoke_token, writes=True),
    Route("GET", "/audit", audit.list_entries),
    Route("GET", "/audit/verify", audit.verify_ledger),
]


def router() -> APIRouter:
    api = APIRouter(prefix="/v1")
    for route in ROUTES:
        tag = route.path.split("/")[1]
        api.add_api_route(
            route.path, _endpoint(route), methods=[route.method], tags=[tag], operation_id=route.use_case.__name__
        )
    return api


def _endpoint(route: Route) -> Callable[..., Any]:
    """The use case, with a signature that tells FastAPI where each argument comes from."""

    def located(parameter: inspect.Parameter) -> inspect.Parameter:
        if parameter.name == "caller":
            return parameter.replace(annotation=Annotated[Caller, Depends(caller_of)])
        if parameter.name == "request" and route.method != "POST":
            return parameter.replace(annotation=Annotated[parameter.annotation, Query()])
        return parameter

    @wraps(route.use_case)
    def endpoint(**arguments: object) -> object:
        return route.use_case(**arguments)

    signature = inspect.signature(route.use_case)
    endpoint.__signature__ = signature.replace(parameters=[located(each) for each in signature.parameters.values()])  # type: ignore[attr-defined]
    return endpoint
