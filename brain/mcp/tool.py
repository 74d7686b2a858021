"""A use case as a tool. It takes the same arguments as its HTTP call, and always a budget in `tokens`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from mcp import types
from pydantic import BaseModel

from brain.access.caller import Caller
from brain.mcp.protocol import parse_arguments
from brain.mcp.results import Budget, json_result
from brain.mcp.schemas import shorten_schema
from policies.facts import Action


class Toolset(StrEnum):
    """An agent pays for every listed tool on every turn, so only the first set is listed unasked."""

    DEFAULT = "default"
    HISTORY = "history"
    MEMORY = "memory"


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    use_case: Callable[..., Any]
    description: str
    action: Action = Action.READ
    toolset: Toolset = Toolset.DEFAULT
    is_terse: bool = False

    @property
    def request(self) -> type[BaseModel]:
        annotation: Any = inspect.signature(self.use_case).parameters["request"].annotation
        return annotation  # type: ignore[no-any-return]

    @property
    def input_schema(self) -> dict[str, Any]:
        """The tools that every agent is shown explain their arguments in their own description, in fewer words."""
        schema = self.request.model_json_schema()
        schema["properties"].setdefault("tokens", Budget.model_json_schema()["properties"]["tokens"])
        is_always_listed = self.toolset is Toolset.DEFAULT and self.action is Action.READ
        return shorten_schema(schema, with_descriptions=not is_always_listed)

    def call(self, caller: Caller, arguments: Mapping[str, object]) -> types.CallToolResult:
        own = dict(arguments)
        budget = parse_arguments(Budget, {"tokens": own.pop("tokens")} if "tokens" in own else {})
        reply = self.use_case(caller, parse_arguments(self.request, own))
        return json_result(reply, budget.tokens, is_terse=self.is_terse)


class PackTool(Tool):
    """Its use case takes the budget itself, and gives a result that fits."""

    def call(self, caller: Caller, arguments: Mapping[str, object]) -> types.CallToolResult:
        result: types.CallToolResult = self.use_case(caller, parse_arguments(self.request, arguments))
        return result
