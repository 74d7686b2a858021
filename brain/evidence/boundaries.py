"""Which addresses a caller may register, and into which spaces.

The owner may register any file of their machine, or, where BRAIN_SOURCES is set, any below it. Anyone else may
register only below a source root, only as a writer of its space, and only into that space or one below it. The
deepest root decides. The brain's own files are never sources.
"""

from dataclasses import dataclass

from brain.access.transactions import Command
from brain.errors import Forbidden
from brain.evidence.addresses import folder_of, folder_uri
from brain.evidence.stores import local
from brain.home import Home
from brain.settings import settings
from policies import names
from policies.facts import Action, Root
from policies.policy import Policy

ELSEWHERE = "If it is on your own machine, send a copy with `brain register --snapshot`"


@dataclass(frozen=True, slots=True)
class Permit:
    root: str
    bound: bool
    space: str


def permit(change: Command, uri: str, space: str | None) -> Permit:
    """The refusal is the same whether or not anything is at `uri`, so it cannot be used to explore the server."""
    sources = settings().sources
    if sources and uri.startswith(local.SCHEME) and not uri.startswith(folder_uri(str(sources))):
        raise Forbidden(f"the server reads only below {sources} (BRAIN_SOURCES). {ELSEWHERE}")
    root = deepest_root(change.rights.policy, uri)
    if change.caller.is_owner:
        return Permit(folder_of(uri), bound=False, space=space or names.private_space(change.caller.user))
    if root is None or not change.rights.allows(change.caller, Action.WRITE, root.space):
        raise Forbidden(
            f"the path is under no source root that you may write. {ELSEWHERE}; "
            "if it is on the server, ask an admin to bind its folder with `brain root add`"
        )
    if not names.within(space or root.space, root.space):
        raise Forbidden(f"files under this source root belong in {root.space} or below")
    return Permit(root.uri, bound=True, space=space or root.space)


def deepest_root(policy: Policy, uri: str) -> Root | None:
    return max(
        (root for root in policy.roots.values() if uri.startswith(root.uri)), key=lambda r: len(r.uri), default=None
    )


def own_files() -> tuple[str, str]:
    """The folder that holds the brain's token and database, and the one inside it that is for sources after all."""
    home = folder_uri(str(Home.current().path))
    return home, f"{home}demo/"
