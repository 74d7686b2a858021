"""A use case as a tool. It takes the same arguments as its HTTP call."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from policies.facts import Action


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    use_case: Callable[..., BaseModel]
    description: str
    action: Action = Action.READ

    @property
    def request(self) -> type[BaseModel]:
        annotation: Any = inspect.signature(self.use_case).parameters["request"].annotation
        return annotation  # type: ignore[no-any-return]
