"""Find all that is relevant to a task, before it is cut to the budget."""

from collections.abc import Sequence
from dataclasses import replace

from brain.access.transactions import View
from brain.episodes.listing import find_episodes_by_entity, find_relevant_episodes
from brain.episodes.views import describe_episodes, keep_ended
from brain.evidence.quotes import Quoter, passages_of
from brain.packs.episodes import find_past_episodes
from brain.packs.material import Finding, Material
from brain.packs.memories import gather_memories
from brain.packs.projects import find_project, put_project_first
from brain.packs.views import ContextRequest
from brain.packs.warnings import collect_warnings
from brain.retrieval.corpus import at_keys, key_of
from brain.retrieval.coverage import answers, unheard_share
from brain.retrieval.ranking import RELEVANT, Hit, rank

MARGIN = 4.0
MOST_EPISODES = 3
TOKENS_PER_FINDING = 120
LEAST_DEPTH, MOST_DEPTH = 12, 60


def gather_material(view: View, quoter: Quoter, request: ContextRequest) -> Material:
    ranking = rank(view, quoter, request.task, limit=_choose_depth(request.tokens))
    project = find_project(view, request.project)
    ranking = put_project_first(view, quoter, request.task, project, ranking)
    unheard = unheard_share(ranking.corpus, ranking.query)
    if not answers(request.task, ranking.hits, unheard) and not find_episodes_by_entity(view, request.task):
        # A memory may answer in words that its evidence does not use.
        material = gather_memories(view, quoter, request, ranking.candidates, [], [])
        return replace(material, warnings=collect_warnings(view, quoter, request.task))
    # Once something answers the task, a weaker passage may still answer a second part of it.
    hits = [hit for hit in ranking.hits if hit.relevance >= RELEVANT - MARGIN]
    past_episodes = find_past_episodes(view, request.task, ranking.candidates)
    relevant = [hit.quote.row for hit in hits if hit.is_relevant]
    episodes = keep_ended(view, past_episodes) or find_relevant_episodes(view, request.task, relevant)
    episodes.sort(key=lambda episode: episode.part_id not in project.parts)
    findings = _build_findings(view, quoter, hits)
    material = gather_memories(view, quoter, request, ranking.candidates, findings, past_episodes)
    return replace(
        material,
        memories=sorted(material.memories, key=project.backs, reverse=True),
        episodes=describe_episodes(view, quoter, episodes[:MOST_EPISODES]),
        warnings=collect_warnings(view, quoter, request.task),
    )


def _choose_depth(tokens: int) -> int:
    """Judging a candidate is the costly step, so no more are judged than the budget could hold."""
    return min(max(tokens // TOKENS_PER_FINDING, LEAST_DEPTH), MOST_DEPTH)


def _build_findings(view: View, quoter: Quoter, hits: Sequence[Hit]) -> list[Finding]:
    unrepeated = {hit.quote.row.wording: hit for hit in reversed(hits)}
    rows = {hit: hit.quote.row for hit in hits if unrepeated[hit.quote.row.wording] is hit}
    asked = {hit: row.part_id << 32 | row.answers for hit, row in rows.items() if row.answers is not None}
    questions = quoter.quote(view.db.scalars(passages_of(view).where(at_keys(asked.values()))))
    by_key = {key_of(quote.row): quote for quote in questions}
    return [Finding(hit.quote, hit.score, by_key.get(asked.get(hit, -1))) for hit in rows]
