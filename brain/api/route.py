"""A use case as an HTTP endpoint. It takes the caller, then an `id` if its path has one, then its request."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query

from brain.access.caller import Caller
from brain.api.callers import caller_of


@dataclass(frozen=True, slots=True)
class Route:
    """Unless it `writes`, a route is held to the promise that hidden things have no effect on its answer."""

    method: Literal["GET", "POST", "PUT", "DELETE"]
    path: str
    use_case: Callable[..., Any]
    writes: bool = False


def router(routes: Iterable[Route]) -> APIRouter:
    api = APIRouter(prefix="/v1")
    for route in routes:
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
        if parameter.name == "request" and route.method in ("GET", "DELETE"):
            return parameter.replace(annotation=Annotated[parameter.annotation, Query()])
        return parameter

    @wraps(route.use_case)
    def endpoint(**arguments: object) -> object:
        return route.use_case(**arguments)

    signature = inspect.signature(route.use_case)
    endpoint.__signature__ = signature.replace(parameters=[located(each) for each in signature.parameters.values()])  # type: ignore[attr-defined]
    return endpoint
