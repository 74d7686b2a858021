"""Let the current document win over what it has replaced.

Before reranking, a replacement's best passages are brought level with those of what it replaced, and older versions
are thinned so that they cannot crowd it out. Afterwards, the replacement goes first. A superseded record stays, since
it holds its own reasons. An older version stays only where the newest does not seem to answer.

None of this applies to a passage that the query singles out, or to a query about how things used to be.
"""

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING
from uuid import UUID

from sqlalchemy import Select, select

from brain.access.transactions import View
from brain.evidence.quotes import Quoter
from brain.retrieval.candidates import Candidate, Scorer
from brain.retrieval.query import Query
from brain.retrieval.weights import Kind
from brain.store import tables as t
from brain.store.postgres import among_given
from brain.store.statements import built_once
from brain.text.terms import terms_of

if TYPE_CHECKING:
    from brain.retrieval.ranking import Hit

KEPT_OF_OLDER_VERSIONS = 2
BROUGHT_LEVEL = 2
LEADING = 12
MOST_CONSIDERED = 60

_ASKS_OF_THE_PAST = re.compile(
    r"\b(?:(?:v|version |revision )\d+|(?:old(?:er)?|earlier|previous|first|original|draft) (?:\w+ )?(?:version|policy)"
    r"|previously|originally|used to be|changed)\b",
    re.IGNORECASE,
)
_SPECIFIC = re.compile(r"(?<=\s)[A-Z]\w+|\w*\d[\w.,-]*")


def offer_replacements(scorer: Scorer, quoter: Quoter, candidates: list[Candidate]) -> list[Candidate]:
    considered, view = candidates[:MOST_CONSIDERED], scorer.corpus.view
    if _ASKS_OF_THE_PAST.search(scorer.query.asked) or all(candidate.kind == Kind.TURN for candidate in considered):
        return candidates
    ranked = {candidate.part for candidate in considered}
    artifacts = dict(view.db.execute(_select_documents(view), {"parts": ranked}).all())
    standings = quoter.find_standings(set(artifacts.values()))
    outdated = {part: own for part, artifact in artifacts.items() if (own := standings[artifact.id]).is_outdated}
    kept: list[Candidate] = []
    older, levels = Counter[UUID](), dict[t.Artifact, float]()
    for candidate in candidates:
        if (standing := outdated.get(candidate.part)) and standing.replaced_by:
            if len(kept) < LEADING:
                levels.setdefault(standing.replaced_by, candidate.score)
            if standing.status == t.RecordStatus.OLDER_VERSION and not candidate.is_singled_out:
                older[standing.replaced_by.id] += 1
                if older[standing.replaced_by.id] > KEPT_OF_OLDER_VERSIONS:
                    continue
        kept.append(candidate)
    return _bring_level(scorer, kept, levels)


def put_replacements_first(hits: list["Hit"], query: Query) -> list["Hit"]:
    if _ASKS_OF_THE_PAST.search(query.asked):
        return hits
    best = {hit.quote.artifact.id: hit for hit in reversed(hits)}
    scores = {hit: hit.score for hit in hits}
    for hit in hits:
        standing = hit.quote.standing
        current = best.get(standing.replaced_by.id) if standing.is_outdated and standing.replaced_by else None
        if current is None or (hit.is_singled_out and not current.is_singled_out):
            continue
        is_version = standing.status == t.RecordStatus.OLDER_VERSION
        if is_version or current.is_relevant:
            scores[current] = max(scores.get(current, current.score), hit.score + 0.1)
        if is_version and current.is_relevant and not _has_more_specifics(hit, current, query):
            del scores[hit]
    return sorted((replace(hit, score=score) for hit, score in scores.items()), key=lambda hit: -hit.score)


@built_once
def _select_documents(view: View) -> Select[int, t.Artifact]:
    documents = select(t.Part.id, t.Artifact).join(t.Artifact).where(t.Artifact.kind != "conversation")
    return documents.where(view.permits(t.Part), among_given(t.Part.id, "parts"))


def _bring_level(scorer: Scorer, candidates: list[Candidate], levels: dict[t.Artifact, float]) -> list[Candidate]:
    """Only its place in the list changes, so that it is reranked. Its score stays its own."""
    for replacement, level in levels.items():
        parts = replacement.part_ids
        own = [candidate for candidate in candidates if candidate.part in parts] or scorer.score_parts(parts)
        offered = own[:BROUGHT_LEVEL]
        rest = [candidate for candidate in candidates if candidate not in offered]
        level = max([level, *(candidate.score for candidate in offered)])
        place = next((at for at, candidate in enumerate(rest) if candidate.score <= level), len(rest))
        candidates = [*rest[:place], *offered, *rest[place:]]
    return candidates


def _has_more_specifics(older: "Hit", current: "Hit", query: Query) -> bool:
    """Whether only the older text has one of the query's names or numbers."""
    specifics = terms_of(" ".join(_SPECIFIC.findall(query.asked))).keys()
    return bool(specifics & terms_of(older.quote.passage.text).keys() - terms_of(current.quote.passage.text).keys())
