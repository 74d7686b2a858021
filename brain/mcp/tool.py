"""A use case as a tool. It takes the same arguments as its HTTP call, and always a budget in `tokens`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mcp import types
from pydantic import BaseModel

from brain.access.caller import Caller
from brain.mcp.protocol import parse_arguments
from brain.mcp.results import Budget, json_result
from policies.facts import Action


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    use_case: Callable[..., Any]
    description: str
    action: Action = Action.READ

    @property
    def request(self) -> type[BaseModel]:
        annotation: Any = inspect.signature(self.use_case).parameters["request"].annotation
        return annotation  # type: ignore[no-any-return]

    @property
    def input_schema(self) -> dict[str, Any]:
        schema = self.request.model_json_schema()
        return schema | {"properties": schema["properties"] | Budget.model_json_schema()["properties"]}

    def call(self, caller: Caller, arguments: Mapping[str, object]) -> types.CallToolResult:
        own = dict(arguments)
        budget = parse_arguments(Budget, {"tokens": own.pop("tokens")} if "tokens" in own else {})
        return json_result(self.use_case(caller, parse_arguments(self.request, own)), budget.tokens)


class PackTool(Tool):
    """Its use case takes the budget itself, and gives a result that fits."""

    @property
    def input_schema(self) -> dict[str, Any]:
        return self.request.model_json_schema()

    def call(self, caller: Caller, arguments: Mapping[str, object]) -> types.CallToolResult:
        result: types.CallToolResult = self.use_case(caller, parse_arguments(self.request, arguments))
        return result
