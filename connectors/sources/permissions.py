"""Who may read what, in a service's own terms.

A *principal* is a string: `account:ID`, `group:ID`, `domain:NAME`, `EVERYONE` or `PUBLIC`. A person holds some, as
`Permissions.find_principals` tells, and reads an item if they hold at least one from each of its unions.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

EVERYONE = "everyone"
"""Everyone with an account."""
PUBLIC = "public"
"""Anyone at all, with an account or without."""


def account(account_id: object) -> str:
    return f"account:{account_id}"


def group(group_id: object) -> str:
    return f"group:{group_id}"


def domain(name: str) -> str:
    """Everyone whose verified email is at this domain."""
    return f"domain:{name.lower()}"


@dataclass(frozen=True, slots=True)
class Readers:
    """An intersection of unions of principals. It is sorted, so the same readers are equal and are stored alike.

    `problem` says why some or all of the permission could not be read or understood. That part has granted nothing.
    """

    unions: tuple[tuple[str, ...], ...]
    problem: str | None = field(default=None, compare=False)

    @classmethod
    def any_of(cls, principals: Iterable[str], problem: str | None = None) -> Self:
        return cls((tuple(sorted(set(principals))),), problem)

    @classmethod
    def unknown(cls, problem: str) -> Self:
        """Nobody, since the permission could not be read."""
        return cls.any_of((), problem)

    def __and__(self, other: "Readers") -> "Readers":
        return Readers(tuple(sorted({*self.unions, *other.unions})), self.problem or other.problem)

    def admit(self, principals: Collection[str]) -> bool:
        return bool(self.unions) and all(any(name in principals for name in union) for union in self.unions)


@dataclass(frozen=True, slots=True)
class Account:
    """An active account. `email` is in lower case, and is given only if the service vouches for it.

    `name` is what an admin knows it by, such as a login. It may change or be another's, so nobody is matched by it.
    """

    id: str
    name: str
    email: str | None = None


@dataclass(frozen=True, slots=True)
class Permissions:
    """All that one look at a service's permissions found.

    `readers` has every address that was asked about. `groups` gives each group's id the ids of its accounts, those of
    nested groups included. An account that is not in `accounts`, such as a deactivated one, holds nothing. `problems`
    are for the admin, such as a group whose members could not be listed.
    """

    readers: Mapping[str, Readers]
    accounts: Sequence[Account]
    groups: Mapping[str, frozenset[str]] = field(default_factory=dict)
    problems: Sequence[str] = ()

    def find_principals(self, email: str | None, linked: Collection[str] = ()) -> set[str]:
        """What the person with this verified email holds. `linked` are the ids of accounts that an admin gave them."""
        email = email and email.lower()
        own = [known for known in self.accounts if known.id in linked or (email and known.email == email)]
        ids = {known.id for known in own}
        emails = [address for address in (email, *(known.email for known in own)) if address and "@" in address]
        return {
            PUBLIC,
            *([EVERYONE] if own else []),
            *map(account, ids),
            *(group(name) for name, members in self.groups.items() if not members.isdisjoint(ids)),
            *(domain(address.rpartition("@")[2]) for address in emails),
        }
