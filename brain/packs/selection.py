"""Find all that is relevant to a task, before it is cut to the budget."""

from collections.abc import Sequence
from dataclasses import replace

from brain.access.transactions import View
from brain.episodes.listing import find_episodes_by_entity, find_relevant_episodes
from brain.episodes.views import describe_episodes, keep_ended
from brain.evidence.citations import list_unquoted
from brain.evidence.quotes import Quoter
from brain.packs.episodes import find_past_episodes
from brain.packs.findings import Finding, build_findings
from brain.packs.material import Material
from brain.packs.memories import arrange_material, gather_memories, is_verbatim
from brain.packs.projects import Project, find_project, put_project_first
from brain.packs.sentences import choose_sentences
from brain.packs.tables import has_figure
from brain.packs.views import ContextRequest
from brain.packs.warnings import collect_warnings
from brain.retrieval.coverage import Coverage, find_missing_words, judge_coverage
from brain.retrieval.effort import Effort
from brain.retrieval.filters import Filters
from brain.retrieval.ranking import Ranking, rank
from brain.tables.catalogue import SourceTable
from brain.tables.insights import find_tables, look_into

MOST_EPISODES = 3
TABLE_HITS = 3
MOST_UNQUOTED = 5
TOKENS_PER_PASSAGE = 120
LEAST_DEPTH, MOST_DEPTH = 16, 60
HOPED_LOGIT = 8.0  # about the most that the cross-encoder gives
CLOSEST_PASSAGES, CLOSEST_CHARS = 3, 1200


def gather_material(view: View, quoter: Quoter, request: ContextRequest) -> Material:
    effort = choose_effort(request.tokens)
    filters = Filters(since=request.since, until=request.until)
    ranking = rank(view, quoter, request.task, limit=effort.depth, effort=effort, filters=filters)
    coverage = Coverage.ANSWERED if find_episodes_by_entity(view, request.task) else judge_coverage(ranking)
    project = find_project(view, request.project)
    ranking = put_project_first(view, quoter, request.task, project, ranking)
    sentences = choose_sentences(ranking, request.tokens) if ranking.hits and coverage is not Coverage.NOTHING else []
    findings = build_findings(view, quoter, sentences)
    if coverage is Coverage.ANSWERED:
        material = _gather_answer(view, quoter, request, ranking, project, findings)
    else:
        material = _gather_closest(view, quoter, request, ranking, findings)
    tables = find_tables(view, [hit.quote for hit in ranking.hits[:TABLE_HITS]])
    material = replace(material, unquoted=list_unquoted(quoter, MOST_UNQUOTED))
    return add_tables(replace(material, warnings=collect_warnings(view, quoter, request.task)), tables, request.task)


def add_tables(material: Material, tables: Sequence[SourceTable], task: str) -> Material:
    """A figure answers the task, even if no single row does."""
    insights = [look_into(table, task) for table in tables]
    if any(map(has_figure, insights)):
        material = replace(material, coverage=Coverage.ANSWERED, missing_words=())
    found = {finding.quote.artifact.id for finding in material.findings}
    return replace(material, tables=[table for table in insights if has_figure(table) or table.artifact_id in found])


def choose_effort(tokens: int) -> Effort:
    """Judging a candidate is the costly step, so no more are judged than the budget could hold."""
    return Effort(depth=min(max(tokens // TOKENS_PER_PASSAGE, LEAST_DEPTH), MOST_DEPTH), hoped_logit=HOPED_LOGIT)


def _gather_answer(
    view: View, quoter: Quoter, request: ContextRequest, ranking: Ranking, project: Project, findings: list[Finding]
) -> Material:
    past_episodes = find_past_episodes(view, request.task, ranking.candidates)
    relevant = [hit.quote.row for hit in ranking.hits if hit.is_relevant]
    episodes = keep_ended(view, past_episodes) or find_relevant_episodes(view, request.task, relevant)
    episodes = [episode for episode in episodes if not episode.ended_at or request.includes(episode.ended_at)]
    episodes.sort(key=lambda episode: episode.part_id not in project.parts)
    material = gather_memories(view, quoter, request, ranking.candidates, findings, past_episodes)
    return replace(
        material,
        memories=sorted(material.memories, key=project.backs, reverse=True),
        episodes=describe_episodes(view, quoter, episodes[:MOST_EPISODES]),
    )


def _gather_closest(
    view: View, quoter: Quoter, request: ContextRequest, ranking: Ranking, findings: list[Finding]
) -> Material:
    """No passage answers. A memory still may, in words that its evidence does not use."""
    remembered = gather_memories(view, quoter, request, ranking.candidates, [], [])
    disputed = [side for conflict in remembered.conflicts for side in conflict.memories]
    closest = arrange_material(view, quoter, request, [], findings)
    closest = replace(closest, findings=_keep_closest(closest.findings))
    if not all(map(is_verbatim, [*remembered.memories, *disputed])):
        return replace(closest, memories=remembered.memories, conflicts=remembered.conflicts)
    return replace(closest, coverage=Coverage.RELATED, missing_words=find_missing_words(ranking.corpus, ranking.query))


def _keep_closest(findings: Sequence[Finding]) -> list[Finding]:
    """The best finding, and those after it that leave the pack a few short excerpts."""
    kept = list(findings[:1])
    for finding in findings[1:]:
        tried = [*kept, finding]
        passages = {one.quote.row.id for one in tried}
        texts = {excerpt.text for one in tried for excerpt in one.excerpts}
        if len(passages) <= CLOSEST_PASSAGES and sum(map(len, texts)) <= CLOSEST_CHARS:
            kept = tried
    return kept
