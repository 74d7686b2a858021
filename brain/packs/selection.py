"""Find all that is relevant to a task, before the budget has its say."""

from collections.abc import Sequence
from dataclasses import replace

from brain.access.transactions import View
from brain.episodes.listing import episodes_about, episodes_touching
from brain.episodes.views import describe_episodes, only_ended
from brain.evidence.quotes import Quoter, passages_of
from brain.packs.budget import Finding, Material
from brain.packs.episodes import stories_for
from brain.packs.memories import remember
from brain.packs.projects import find_project, put_project_first
from brain.packs.views import ContextRequest
from brain.packs.warnings import warnings_for
from brain.retrieval.corpus import at_keys, key_of
from brain.retrieval.coverage import answers, unheard_share
from brain.retrieval.ranking import RELEVANT, Hit, rank

MARGIN = 4.0
MOST_EPISODES = 3
TOKENS_PER_FINDING = 120
LEAST_DEPTH, MOST_DEPTH = 12, 60


def gather(view: View, quoter: Quoter, request: ContextRequest) -> Material:
    ranking = rank(view, quoter, request.task, limit=_depth(request.tokens))
    project = find_project(view, request.project)
    ranking = put_project_first(view, quoter, request.task, project, ranking)
    unheard = unheard_share(ranking.corpus, ranking.query)
    if not answers(request.task, ranking.hits, unheard) and not episodes_touching(view, request.task):
        # A memory may answer in words that its evidence does not use.
        return replace(remember(view, quoter, request, ranking.candidates, [], []), warnings=warnings_for(view, quoter))
    # Once something answers the task, a weaker passage may still answer a second part of it.
    hits = [hit for hit in ranking.hits if hit.relevance >= RELEVANT - MARGIN]
    stories = stories_for(view, request.task, ranking.candidates)
    relevant = [hit.quote.row for hit in hits if hit.is_relevant]
    episodes = only_ended(view, stories) or episodes_about(view, request.task, relevant)
    episodes.sort(key=lambda episode: episode.part_id not in project.parts)
    material = remember(view, quoter, request, ranking.candidates, _findings(view, quoter, hits), stories)
    return replace(
        material,
        memories=sorted(material.memories, key=project.backs, reverse=True),
        episodes=describe_episodes(view, quoter, episodes[:MOST_EPISODES]),
        warnings=warnings_for(view, quoter),
    )


def _depth(tokens: int) -> int:
    """Judging a candidate is the costly step, so no more are judged than the budget could hold."""
    return min(max(tokens // TOKENS_PER_FINDING, LEAST_DEPTH), MOST_DEPTH)


def _findings(view: View, quoter: Quoter, hits: Sequence[Hit]) -> list[Finding]:
    unrepeated = {hit.quote.row.wording: hit for hit in reversed(hits)}
    rows = {hit: hit.quote.row for hit in hits if unrepeated[hit.quote.row.wording] is hit}
    asked = {hit: row.part_id << 32 | row.answers for hit, row in rows.items() if row.answers is not None}
    questions = quoter.quote(view.db.scalars(passages_of(view).where(at_keys(asked.values()))))
    by_key = {key_of(quote.row): quote for quote in questions}
    return [Finding(hit.quote, hit.score, by_key.get(asked.get(hit, -1))) for hit in rows]
