"""Which addresses a caller may register, and into which spaces.

The owner may register any file of their machine, or, where BRAIN_SOURCES is set, any below it. Anyone else may
register only below a source root, only as a writer of its space, and only into that space or one below it. The
deepest root decides. The brain's own files are never sources.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from brain.access.rights import Rights, Scope
from brain.access.transactions import Command
from brain.addresses import find_source, folder_of, folder_uri
from brain.errors import Forbidden
from brain.home import Home
from brain.settings import settings
from brain.store import tables as t
from connectors.base import Unreadable
from connectors.sources.files import local
from policies import names
from policies.facts import Action
from policies.policy import Policy

OWN_FILES = "it is inside BRAIN_HOME, which holds the brain's own files"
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
    if change.caller.is_owner:
        return Permit(folder_of(uri), bound=False, space=space or names.private_space(change.caller.user))
    above = [root for root in change.rights.policy.roots.values() if uri.startswith(root.uri)]
    root = max(above, key=lambda root: len(root.uri), default=None)
    if root is None or not change.rights.allows(change.caller, Action.WRITE, root.space):
        raise Forbidden(
            f"the path is under no source root that you may write. {ELSEWHERE}; "
            "if it is on the server, ask an admin to bind its folder with `brain root add`"
        )
    if not names.within(space or root.space, root.space):
        raise Forbidden(f"files under this source root belong in {root.space} or below")
    return Permit(root.uri, bound=True, space=space or root.space)


def clamp_to_folder(change: Command, asked: Scope, folder: Scope) -> Scope:
    """Below a source root, a file is no less secret than the registered folder that holds it."""
    if not change.rights.allows(change.caller, Action.WRITE, folder.space):
        raise Forbidden("the path is in a folder that is registered to a space that you may not write")
    space = asked.space if names.within(asked.space, folder.space) else folder.space
    return Scope(space, max(asked.classification, folder.classification, key=attrgetter("level")))


def match_owned(folder: t.Folder, folders: Iterable[t.Folder], policy: Policy) -> Callable[[str], bool]:
    """Whether an address below the folder is its own, and not a deeper folder's or source root's."""
    claims = [*(other.uri for other in folders), *(policy.roots if folder.bound else ())]
    deeper = tuple(claim for claim in claims if claim.startswith(folder.uri) and claim != folder.uri)
    return lambda uri: not uri.startswith(deeper)


def is_shared(rights: Rights, scope_id: int, user: str) -> bool:
    """A space outside the user's own counts as shared even while no one else may read it yet."""
    scope = rights.scopes[scope_id]
    return not names.within(scope.space, names.private_space(user)) or bool(rights.readers(scope) - {user})


def require_source(uri: str) -> None:
    """Raises `Unreadable` unless a file or folder that may be registered is there."""
    if not match_registrable()(uri):
        raise Unreadable(OWN_FILES)
    find_source(uri).check()


def match_registrable() -> Callable[[str], bool]:
    """BRAIN_HOME holds the brain's token and database. Only its `demo` folder holds sources."""
    home = folder_uri(str(Home.current().path))
    return lambda uri: not uri.startswith(home) or uri.startswith(f"{home}demo/")
