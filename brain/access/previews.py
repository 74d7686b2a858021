"""What a change of policy would do, as far as its author may know, and the changes that could not be taken back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import Field
from sqlalchemy import func, select

from brain.access.transactions import Command, View
from brain.errors import Invalid
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among
from policies import impact, names
from policies.facts import Action
from policies.policy import Policy

PEOPLE_UNNAMED = "only the admin of a shared space is told about other people's access"


class Preview(Reply):
    added: list[str]
    removed: list[str]
    changes: list[str] = Field(description="`added` and `removed` in words.")
    shifts: list[impact.Shift]
    names_others: bool = Field(description="If not, `shifts` holds only your own.")
    warnings: list[str]

    @classmethod
    def of(cls, change: Command, after: Policy) -> Self:
        """Call this before the change is saved."""
        before, user = change.rights.policy, change.caller.user
        shifts = impact.compare(before, after)
        own = [shift for shift in shifts if shift.user == user]
        names_others = may_ask_about_others(change)
        return cls(
            added=sorted(map(str, after.facts - before.facts)),
            removed=sorted(map(str, before.facts - after.facts)),
            changes=impact.describe_changes(before, after),
            shifts=shifts if names_others else own,
            names_others=names_others,
            warnings=[*_warn_of_own_losses(own), *_warn_of_ended_tokens(change, after)],
        )


def may_ask_about_others(view: View) -> bool:
    """Everyone administers their private space, and could list any group by sharing that with it and asking."""
    return any(not names.within(space, names.PRIVATE) for space in view.rights.spaces(view.caller, Action.ADMIN))


def refuse_lockout(user: str, after: Policy, spaces: Iterable[str]) -> None:
    """That another admin remains is not enough, since they may have no way to sign in."""
    for space in spaces:
        if after.nearest(space) not in after.allowed_spaces(user, Action.ADMIN):
            raise Invalid(
                f"this would end your own right to administer {space}, so you could not take it back; "
                "ask another admin to make this change"
            )


def _warn_of_own_losses(own: Iterable[impact.Shift]) -> Iterator[str]:
    if actions := dict.fromkeys(shift.action for shift in own if not shift.gains):
        yield (
            f"this takes away some of your own access ({', '.join(actions)}); to get it back, reverse the change "
            "under Access in the console, or with `brain policy`, `brain group`, `brain space` or `brain user`"
        )


def _warn_of_ended_tokens(change: Command, after: Policy) -> Iterator[str]:
    disabled = [name for name in after.users if change.rights.policy.is_active(name) and not after.is_active(name)]
    is_working = t.Token.revoked_at.is_(None) & (t.Token.expires_at.is_(None) | (t.Token.expires_at > func.now()))
    counts = Counter(change.db.scalars(select(t.Token.user).where(among(t.Token.user, disabled), is_working)))
    for name in disabled:
        tokens = f"{counts[name]} token{'s' * (counts[name] != 1)}"
        yield f"this signs {name} out and revokes their {tokens}; enabling them again brings no token back"
