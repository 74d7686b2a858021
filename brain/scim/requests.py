"""Serve one SCIM request for an admin of `/`, in one transaction."""

from http import HTTPStatus
from typing import Any

from scim2_models import Error, PatchOp, ResourceType, SCIMException
from scim2_server.handler import ScimHandler
from scim2_server.requests import ScimRequest
from scim2_server.responses import ScimResponse
from scim2_server.service import ScimService

from brain.access.caller import Caller
from brain.access.transactions import command
from brain.errors import BrainError, Conflict, Forbidden, Invalid, RateLimited, Unauthenticated
from brain.scim.resources import PROVIDER
from brain.scim.storage import Storage
from policies import names
from policies.facts import Action


class _Service(ScimService):
    def read_patch(self, resource_type: ResourceType, body: bytes, content_type: str | None) -> "PatchOp[Any]":
        """A member is known by `value` alone. With the `"$ref": null` that Entra adds, no one would match."""
        patch = super().read_patch(resource_type, body, content_type)
        for operation in patch.operations or []:
            if operation.op == "remove" and str(operation.path) == "members" and isinstance(operation.value, list):
                ids = [member.get("value") if isinstance(member, dict) else member for member in operation.value]
                operation.value = [{"value": id} for id in ids]
        return patch


_SERVICE = _Service(PROVIDER)
_ERROR_TYPES = {Conflict: "uniqueness", Invalid: "invalidValue"}


def serve_request(caller: Caller, request: ScimRequest) -> ScimResponse:
    try:
        with command(caller) as change:
            if request.method != "GET":
                change.lock_policy()
            # Not through Casbin, which would be loaded with the whole policy again after each new user.
            if names.ROOT not in change.rights.spaces(caller, Action.ADMIN):
                raise Forbidden("SCIM takes the personal token of an admin of /")
            return ScimHandler(_SERVICE, Storage(change)).handle(request)
    except SCIMException as error:
        return _SERVICE.error_response(error)


def describe_error(error: BrainError) -> ScimResponse:
    body = Error(status=error.status, scim_type=_ERROR_TYPES.get(type(error)), detail=str(error))
    response = ScimResponse(HTTPStatus(error.status), body.model_dump())
    if isinstance(error, Unauthenticated):
        response.headers["WWW-Authenticate"] = 'Bearer realm="SCIM"'
    if isinstance(error, RateLimited):
        response.headers["Retry-After"] = str(error.retry_after)
    return response
