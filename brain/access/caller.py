"""An authenticated person, or an agent that acts for one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self
from uuid import UUID

from brain.errors import Forbidden
from policies import names
from policies.facts import Action, Classification, Rule

OWNER = "owner"


@dataclass(frozen=True, slots=True)
class Caller:
    """The policy gives `user` their rights. The token's `actions`, `spaces`, `ceiling` and `denies` take away."""

    user: str
    token_id: UUID | None = None
    agent: str | None = None
    actions: frozenset[Action] = frozenset(Action)
    spaces: tuple[str, ...] = (names.ROOT,)
    ceiling: Classification = Classification.RESTRICTED
    expires_at: datetime | None = None
    denies: frozenset[Rule] = frozenset()

    @property
    def is_owner(self) -> bool:
        """The person whose machine this is, with nothing taken away."""
        return self.user == OWNER and self.agent is None and self.spaces == (names.ROOT,)

    @property
    def is_narrowed(self) -> bool:
        """Whether the credential has fewer rights than its person."""
        is_whole = self.spaces == (names.ROOT,) and self.ceiling == Classification.RESTRICTED
        return bool(self.agent or self.denies or not is_whole)

    def require(self, action: Action) -> None:
        """Only the token is asked. The policy may still refuse."""
        if action not in self.actions:
            raise Forbidden(f"this token may not {action}")

    def covers(self, action: Action, space: str) -> bool:
        if any(rule.action == action and names.within(space, rule.space) for rule in self.denies):
            return False
        return action in self.actions and any(names.within(space, top) for top in self.spaces)

    def as_agent(self, name: str, actions: Iterable[Action], ceiling: Classification) -> Self:
        return replace(
            self,
            agent=self.agent or name,
            actions=self.actions & set(actions) - {Action.ADMIN},
            ceiling=min(self.ceiling, ceiling, key=lambda each: each.level),
        )
