"""From what a client sent to a use case's request."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from brain.errors import Invalid
from brain.messages import describe_problems

R = TypeVar("R", bound=BaseModel)


def validated(request: type[R], arguments: Mapping[str, object]) -> R:
    try:
        return request.model_validate(arguments)
    except ValidationError as error:
        raise Invalid(describe_problems(error.errors())) from None
