"""Find all that is relevant to a task, before the budget has its say."""

from collections.abc import Sequence

from sqlalchemy import select

from brain.access.transactions import View
from brain.episodes.listing import episodes_holding
from brain.episodes.views import describe_episodes
from brain.evidence.quotes import Quoter, passages_of
from brain.memory.views import Memory, describe_memories
from brain.packs.fitting import Finding, Material
from brain.packs.views import ContextRequest
from brain.packs.warnings import warnings_for
from brain.retrieval.candidates import Candidate
from brain.retrieval.field import KEY, at_keys, key_of
from brain.retrieval.ranking import RELEVANT, Hit, rank, relevances
from brain.store import tables as t

MARGIN = 4.0
MEMORY_DEPTH = 100
MOST_MEMORIES = 24
MOST_EPISODES = 3


def gather(view: View, quoter: Quoter, request: ContextRequest) -> Material:
    ranking = rank(view, quoter, request.task, as_of=request.as_of)
    if not any(hit.is_relevant for hit in ranking.hits):
        return Material(warnings=warnings_for(view, quoter))
    # Once something answers the task, a weaker passage may still answer a second part of it.
    hits = [hit for hit in ranking.hits if hit.relevance >= RELEVANT - MARGIN]
    episodes = episodes_holding(view, (hit.quote.row for hit in hits if hit.is_relevant))[:MOST_EPISODES]
    return Material(
        findings=_findings(view, quoter, hits),
        memories=_memories(view, quoter, request, ranking.candidates),
        episodes=describe_episodes(view, quoter, episodes),
        warnings=warnings_for(view, quoter),
    )


def _findings(view: View, quoter: Quoter, hits: Sequence[Hit]) -> list[Finding]:
    unrepeated = {hit.quote.row.wording: hit for hit in reversed(hits)}
    rows = {hit: hit.quote.row for hit in hits if unrepeated[hit.quote.row.wording] is hit}
    asked = {hit: row.part_id << 32 | row.answers for hit, row in rows.items() if row.answers is not None}
    questions = quoter.quote(view.db.scalars(passages_of(view).where(at_keys(asked.values()))))
    by_key = {key_of(quote.row): quote for quote in questions}
    return [Finding(hit.quote, hit.score, by_key.get(asked.get(hit, -1))) for hit in rows]


def _memories(view: View, quoter: Quoter, request: ContextRequest, candidates: Sequence[Candidate]) -> list[Memory]:
    """Those that rest on the best passages, and that bear on the task in their own words."""
    places = {candidate.key: place for place, candidate in enumerate(candidates[:MEMORY_DEPTH])}
    query = (
        select(t.Memory, KEY, t.Assertion.statement)
        .join(t.Memory.assertions)
        .join(t.Passage, t.Passage.id == t.Assertion.passage_id)
        .where(view.permits(t.Memory), at_keys(places))
    )
    found = sorted(view.db.execute(query).tuples(), key=lambda row: (places[row[1]], row[2]))
    rows = list(dict.fromkeys(memory for memory, _, _ in found))[:MOST_MEMORIES]
    described = describe_memories(view, quoter, rows, request.as_of)
    memories = list({each.statement: each for each in described if is_shown(each, request.strict)}.values())
    scored = zip(memories, relevances(request.task, [memory.statement for memory in memories]), strict=True)
    return [memory for memory, score in sorted(scored, key=lambda pair: -pair[1]) if score >= RELEVANT]


def is_shown(memory: Memory, strict: bool) -> bool:
    if strict:
        return memory.lifecycle == t.Lifecycle.ACTIVE and memory.authority.rank <= t.Authority.DOCUMENT.rank
    return memory.lifecycle in (t.Lifecycle.ACTIVE, t.Lifecycle.CANDIDATE)
