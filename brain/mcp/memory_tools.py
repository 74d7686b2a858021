"""Tools for memories. Related calls share a tool, to keep the list short.

Whoever writes over MCP is an agent, even with a person's token, and so never has a person's authority.
"""

from dataclasses import replace
from typing import Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field

from brain.access.caller import Caller
from brain.errors import Invalid
from brain.mcp.protocol import parse_arguments
from brain.mcp.tool import Tool, Toolset
from brain.memory import listing
from brain.memory.live import buffer, turns
from brain.memory.profiles import labels
from brain.memory.review import conflicts, explanations, inbox, proposals, resolutions, reviews
from brain.memory.review.views import Claim, Destination, Proposal, Proposed, Statement
from brain.memory.review.writes import Write
from brain.messages import Label, Listing, Request, SpaceFilter, Text
from brain.store import tables as t
from policies.facts import Action

UNNAMED_AGENT = "mcp"

R = TypeVar("R", bound=BaseModel)


class Recall(listing.MemoryFilter):
    limit: int = Field(20, ge=1, le=1000)


class MemoryId(Request):
    id: UUID = Field(description="A memory's id.")


class OwnProposal(Destination, Claim):
    pass


class SessionStep(Destination):
    action: Literal["turn", "reflect", "add", "get", "clear"] = "turn"
    session: buffer.SessionId = Field(description="Your id for this conversation.")
    text: Text | None = Field(None, description="For turn and add.")
    role: buffer.Voice | None = None
    speaker: Label | None = None
    captures: list[Claim] | None = Field(None, description="For reflect: what your reply established.")


class ReviewStep(Write):
    action: Literal["inbox", "conflicts", "profiles", "approve", "reject", "quarantine", "retract", "resolve"]
    space: SpaceFilter = None
    limit: int | None = None
    cursor: str | None = None
    ids: list[UUID] | None = Field(None, description="The memories that a verdict is on.")
    was: t.Lifecycle | None = Field(None, description="The lifecycle that you saw. Needed to overrule a review.")
    conflict: UUID | None = Field(None, description="The conflict to resolve, by `keep` or `merge`.")
    keep: UUID | Literal["both"] | None = None
    merge: Statement | None = None
    reason: Text | None = None


def recall(caller: Caller, request: Recall) -> listing.Memories:
    return listing.list_memories(caller, request)


def explain(caller: Caller, request: MemoryId) -> explanations.Explanation:
    return explanations.explain_memory(caller, request.id)


def propose(caller: Caller, request: OwnProposal) -> Proposed:
    return proposals.propose(_as_agent(caller), _convert(Proposal, request))


def step_session(caller: Caller, request: SessionStep) -> BaseModel:
    caller = _as_agent(caller)
    match request.action:
        case "turn":
            return turns.process_turn(caller, _convert(turns.LiveTurn, request))
        case "reflect":
            return turns.reflect(caller, _convert(turns.Reflection, request))
        case "add":
            return buffer.add_to_buffer(caller, request.session, _convert(buffer.Note, request, "session", "space"))
        case "clear" if not request.dry_run:
            return buffer.clear_buffer(caller, request.session)
    return buffer.get_buffer(caller, request.session)


def step_review(caller: Caller, request: ReviewStep) -> BaseModel:
    caller = _as_agent(caller)
    match request.action:
        case "inbox":
            return inbox.inbox(caller, _convert(inbox.InboxFilter, request, limit=request.limit or 20))
        case "conflicts":
            return conflicts.list_conflicts(caller, _convert(Listing, request, limit=request.limit or 20))
        case "profiles":
            return labels.profile_spaces(caller, _convert(labels.Profiling, request))
        case "resolve":
            if request.conflict is None:
                raise Invalid("conflict: give the id of the conflict to resolve")
            return resolutions.resolve(caller, request.conflict, _convert(resolutions.Resolution, request, "conflict"))
    return reviews.review(caller, _convert(reviews.Review, request, verdict=request.action))


def _as_agent(caller: Caller) -> Caller:
    return replace(caller, agent=caller.agent or UNNAMED_AGENT)


def _convert(kind: type[R], request: BaseModel, *used: str, **more: object) -> R:
    """An argument that the action does not take is refused, as it is over HTTP."""
    return parse_arguments(kind, request.model_dump(exclude={"action", *used}, exclude_defaults=True) | more)


TOOLS = [
    Tool(
        "brain_recall",
        recall,
        "List what the company has decided, ruled out or left open, with citations. "
        "Use it to browse or filter memories, or to see what held at an earlier date.",
        toolset=Toolset.MEMORY,
    ),
    Tool(
        "brain_explain",
        explain,
        "Show why a memory is believed: who said it, its evidence, its conflicts, and every revision and review. "
        "Use it before you rely on a memory that is unreviewed or disputed.",
        toolset=Toolset.MEMORY,
    ),
    Tool(
        "brain_propose",
        propose,
        "Propose one lasting fact, decision or rule, citing evidence where you have it. Pass `revises` to correct a "
        "memory. Your person sees it at once and others after review. The reply says if it restates or contradicts "
        "what is known. Never send credentials.",
        Action.WRITE,
    ),
    Tool(
        "brain_turn",
        step_session,
        "Follow a conversation as it goes. `turn` sieves a message and proposes what lasts. `add`, `get` and `clear` "
        "work on the session's scratch buffer. When the work is done, `reflect` proposes your captures and what "
        "lasts of the buffer.",
        Action.WRITE,
    ),
    Tool(
        "brain_review",
        step_review,
        "Review memories for your person, when they ask you to: list the `inbox`, the `conflicts` or the spaces' "
        "`profiles`, give a verdict on `ids` with a reason, or `resolve` a conflict.",
        Action.REVIEW,
    ),
]
