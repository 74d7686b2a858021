"""Propose what lasts of a conversation while it goes on.

A turn reaches the brain on its caller's word, so whoever is said to have spoken, it has an agent's authority.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from pydantic import Field, ValidationError

from brain import inference
from brain.access.caller import Caller
from brain.episodes.messages import Vector
from brain.inference.head import ENCODER
from brain.memory.extraction.sources import extract
from brain.memory.live import buffer
from brain.memory.live.buffer import Entry, Note, SessionId
from brain.memory.review.proposals import SavedProposal, describe_proposal, save_proposal
from brain.memory.review.views import Claim, Destination, Proposed
from brain.memory.review.writes import run_once, writing
from brain.messages import Reply
from brain.settings import settings
from brain.store import tables as t
from connectors.base import Passage, Role, Turn
from connectors.text.echoes import is_our_output, without_packs
from policies.facts import Action

CONTEXT_TURNS = 4

Capture = tuple[Claim, str | None]


class LiveTurn(Destination, Note):
    session: SessionId | None = Field(None, description="With one, the turn is read with those before it.")


class Reflection(Destination):
    captures: list[Claim] = Field([], max_length=20, description="What the reply established, each with its sources.")
    session: SessionId | None = Field(None, description="With one, what lasts of its buffer is proposed too.")


class Captured(Reply):
    memories: list[Proposed]


class SavedProposals(Reply):
    each: list[SavedProposal]  # stored receipts use this name


def process_turn(caller: Caller, request: LiveTurn) -> Captured:
    """Sieve one turn, and propose what lasts. Most turns give nothing."""
    earlier = buffer.get_buffer(caller, request.session).entries[-CONTEXT_TURNS:] if request.session else []
    context = [entry.model_copy(update={"sieved": True}) for entry in earlier]
    captured = _propose_claims(caller, request, _extract_claims([*context, request.entry()]))
    if request.session and not request.dry_run:
        buffer.append_entry(caller, request.session, request.entry(sieved=True), request.idempotency_key)
    return captured


def reflect(caller: Caller, request: Reflection) -> Captured:
    """Propose a reply's captures and what lasts of the session's buffer, all or none, and then empty the buffer."""
    entries = buffer.get_buffer(caller, request.session).entries if request.session else []
    captured = _propose_claims(caller, request, ((claim, None) for claim in request.captures), _extract_claims(entries))
    if request.session and not request.dry_run:
        buffer.remove_entries(caller, request.session, entries)
    return captured


def _propose_claims(caller: Caller, request: Destination, *sources: Iterator[Capture]) -> Captured:
    caller.require(Action.WRITE)
    captures = [capture for source in sources for capture in source]
    with writing(caller, request) as change:

        def save_all() -> SavedProposals:
            proposals = [save_proposal(change, claim, request, speaker=speaker) for claim, speaker in captures]
            return SavedProposals(each=proposals)

        saved = run_once(change, request, SavedProposals, save_all)
        return Captured(memories=[describe_proposal(change, proposal) for proposal in saved.each])


def _extract_claims(entries: Sequence[Entry]) -> Iterator[Capture]:
    if all(entry.sieved for entry in entries):
        return
    passages = [_build_passage(number, entry) for number, entry in enumerate(entries, 1)]
    embed = cache(_embed)
    threshold = settings().sieve_threshold
    for draft in extract(passages, lambda passage: embed(_with_speaker(passage)), title="", threshold=threshold):
        entry = entries[draft.cites[0]]
        if not entry.sieved:
            # A sentence that still reads as a credential is left out, and the rest of the turn goes on.
            with suppress(ValidationError):
                score = min(draft.score, 1)
                claim = Claim(statement=draft.statement, type=draft.type, confidence=score, authority=t.Authority.AGENT)
                yield claim, entry.speaker


def _build_passage(number: int, entry: Entry) -> Passage:
    text = without_packs(entry.text)
    role = Role.HUMAN if entry.role == "user" else Role.ASSISTANT
    turn = Turn(role, str(number), entry.speaker, entry.time)
    return Passage({"lines": [number, number]}, "" if is_our_output(text) else text, turn=turn)


def _with_speaker(passage: Passage) -> str:
    return f"{passage.turn.speaker}: {passage.text}" if passage.turn and passage.turn.speaker else passage.text


def _embed(text: str) -> Vector:
    return inference.embedder(ENCODER).embed_passage(text)
