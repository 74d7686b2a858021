"""The memories that bear on a task, the conflicts among them, and the cautions that its evidence needs.

Within a scope, sameness and conflicts are stored. Across scopes they depend on who is reading, so they are judged here.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from uuid import UUID

from sqlalchemy import ColumnElement, Select, exists, select

from brain.access.transactions import View
from brain.claims.relations import Relation, relate
from brain.claims.vectors import embed_statement
from brain.evidence.quotes import Quoter
from brain.memory.cautions import find_cautions
from brain.memory.lineage import filter_ties, lifecycle_in, load_memories, select_ties
from brain.memory.listing import Mode, find_similar_memories, is_shown, rerank_memories
from brain.memory.neighbours import MIN_SIMILARITY, TRANSIENT_TYPES
from brain.memory.review.conflicts import find_open_conflicts
from brain.memory.storage import hash_statement
from brain.memory.views import Conflict, Memory, describe_memories, sort_newest_first
from brain.packs.episodes import find_key_memories
from brain.packs.findings import Finding
from brain.packs.material import Material
from brain.packs.quotations import is_from_document, is_in
from brain.packs.views import ContextRequest
from brain.retrieval.candidates import Candidate
from brain.retrieval.keys import KEY, at_given_keys, given
from brain.retrieval.ranking import RELEVANT
from brain.store import tables as t
from brain.store.postgres import among, among_given
from brain.store.statements import built_once

MEMORY_DEPTH = 100
MOST_MEMORIES = 16
MOST_PROPOSALS = 8
MOST_JUDGED = 8
LEADING_FINDINGS = 4
PLAINLY_RELEVANT = -1.0

_IS_PROPOSED = t.Assertion.author.is_not(None)


def gather_memories(
    view: View,
    quoter: Quoter,
    request: ContextRequest,
    candidates: Sequence[Candidate],
    findings: Sequence[Finding],
    past_episodes: Sequence[t.Episode],
) -> Material:
    """The memories that rest on the best passages or were proposed in like words, and bear on the task themselves.

    A document's unreviewed sentence has been judged already, and counts only if it is among the findings.
    The cause, decision and outcome of each of the `past_episodes` follow, whatever their own words.
    """

    def describe(ids: Sequence[UUID]) -> list[Memory]:
        return _filter_by_mode(describe_memories(view, quoter, load_memories(view, ids)), request)

    places = {candidate.key: place for place, candidate in enumerate(candidates[:MEMORY_DEPTH])}
    servable, passages = _is_servable(view), dict.fromkeys(finding.quote.row for finding in findings)
    rows = view.db.execute(_select_resting(view), given(places) | {"quoted": [row.id for row in passages]})
    found = sorted(rows, key=lambda row: (places[row[1]], row[2]))
    ids = list(dict.fromkeys(id for id, _, _ in found))[:MOST_MEMORIES]
    if view.db.scalar(_select_has_proposals(view)):  # or the task need not be embedded
        ids += find_similar_memories(view, request.task, MOST_PROPOSALS, servable, _IS_PROPOSED)
    similar = describe(ids)
    key_memories = describe(find_key_memories(view, request.task, past_episodes, servable))
    leading = {row.part.artifact_id for row in islice(passages, LEADING_FINDINGS)}
    sentences = [memory for memory in similar if is_from_document(memory) and is_verbatim(memory)]
    others = [memory for memory in similar if memory not in sentences]

    def threshold(memory: Memory) -> float:
        """A memory opens the pack, so one from a source that does not lead the evidence must be plainly relevant."""
        return RELEVANT if any(citation.artifact_id in leading for citation in memory.evidence) else PLAINLY_RELEVANT

    quoted = list(filter(Material(findings).quotes, sentences))
    relevant = rerank_memories(request.task, others + quoted, threshold) if others else []
    chosen = {memory.id: memory for memory in [*relevant, *key_memories, *quoted]}
    return arrange_material(view, quoter, request, list(chosen.values()), findings)


@built_once
def _is_servable(view: View) -> ColumnElement[bool]:
    return lifecycle_in(view).in_(t.LIVE) & view.had_happened(t.Assertion.time)


@built_once
def _select_resting(view: View) -> Select[UUID, int, str]:
    """The statements that rest on the given passages."""
    is_unreviewed = lifecycle_in(view) == t.Lifecycle.CANDIDATE
    is_unreviewed_sentence = (t.Assertion.authority == t.Authority.DOCUMENT) & is_unreviewed
    return (
        select(t.Assertion.memory_id, KEY, t.Assertion.statement)
        .join(t.Memory)
        .join(t.Passage, t.Passage.id == t.Assertion.passage_id)
        .where(view.permits(t.Assertion), at_given_keys(), _is_servable(view))
        .where(~is_unreviewed_sentence | among_given(t.Passage.id, "quoted"))
    )


@built_once
def _select_has_proposals(view: View) -> Select[bool]:
    return select(exists().where(view.permits(t.Assertion), _IS_PROPOSED))


def is_verbatim(memory: Memory) -> bool:
    """Whether a file has its very words, so that it can be found as a passage."""
    return any(is_in(memory, cited.quote) for cited in memory.evidence if not cited.uri.startswith(t.MANAGED))


def arrange_material(
    view: View, quoter: Quoter, request: ContextRequest, memories: Sequence[Memory], findings: Sequence[Finding]
) -> Material:
    """Set conflicts apart with both of their sides, merge repeats, and mark the evidence."""
    memories, across = _reconcile(view, _filter_by_mode(memories, request))
    ids = [memory.id for memory in memories]
    stored = find_open_conflicts(view, quoter, about=ids, lifecycles=t.LIVE)
    pairs = {
        frozenset(side.statement for side in conflict.memories): conflict
        for conflict in [*across, *stored]
        if len(_filter_by_mode(conflict.memories, request)) == 2
    }
    disputed = {side.id for conflict in pairs.values() for side in conflict.memories}
    findings = _without_proposals(view, findings)
    return Material(
        findings=findings,
        memories=[memory for memory in memories if memory.id not in disputed],
        conflicts=list(pairs.values()),
        cautions=find_cautions(view, {finding.quote.artifact.id for finding in findings}),
    )


def _filter_by_mode(memories: Sequence[Memory], request: ContextRequest) -> list[Memory]:
    mode = Mode.STRICT if request.strict else Mode.NORMAL
    in_time = [memory for memory in memories if request.includes(memory.time) or request.includes(memory.last_said)]
    return [memory for memory in in_time if is_shown(memory, mode)]


def _without_proposals(view: View, findings: Sequence[Finding]) -> list[Finding]:
    """A proposal's own text appears as its memory, with its lifecycle, or not at all."""
    managed = [finding.quote.row.id for finding in findings if finding.quote.artifact.is_managed]
    if not managed:
        return list(findings)
    stated = select(t.Assertion.passage_id).where(view.permits(t.Assertion), among(t.Assertion.passage_id, managed))
    proposed = set(view.db.scalars(stated.where(t.Assertion.cited_parts == [])))
    return [finding for finding in findings if finding.quote.row.id not in proposed]


def _reconcile(view: View, memories: Sequence[Memory]) -> tuple[list[Memory], list[Conflict]]:
    if len(memories) < 2:
        return list(memories), []
    kept, rivals = {memory.id: memory for memory in memories}, []
    settled = {frozenset(pair) for pair in view.db.execute(filter_ties(select_ties(view, t.TieKind.COEXISTS), kept))}
    for one, other, relation in _relate_across_scopes(memories):
        if relation == Relation.CONFLICT and frozenset((one.id, other.id)) not in settled:
            rivals.append((one.id, other.id))
        elif relation == Relation.SAME and one.id in kept and other.id in kept:
            best, repeat = sorted((kept[one.id], kept[other.id]), key=_trust)
            added = [citation for citation in repeat.evidence if citation not in best.evidence]
            kept[best.id] = best.model_copy(update={"evidence": best.evidence + added})
            del kept[repeat.id]
    conflicts = [Conflict(memories=sort_newest_first(kept[a], kept[b])) for a, b in rivals if a in kept and b in kept]
    return list(kept.values()), conflicts


def _relate_across_scopes(memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory, Relation]]:
    close = []
    for one, other in combinations(memories, 2):
        if (one.space, one.classification, one.held_for) == (other.space, other.classification, other.held_for):
            continue
        if hash_statement(one.statement) == hash_statement(other.statement):
            yield one, other, Relation.SAME
        elif one.type not in TRANSIENT_TYPES and other.type not in TRANSIENT_TYPES:
            close.append((float(embed_statement(one.statement) @ embed_statement(other.statement)), one, other))
    for similarity, one, other in sorted(close, key=lambda pair: -pair[0])[:MOST_JUDGED]:
        if similarity >= MIN_SIMILARITY:
            extracted = {one.authority, other.authority} & {t.Authority.DOCUMENT, t.Authority.TRANSCRIPT}
            yield one, other, relate(one.statement, other.statement, wary=bool(extracted))


def _trust(memory: Memory) -> tuple[bool, int]:
    return memory.lifecycle != t.Lifecycle.ACTIVE, memory.authority.rank
