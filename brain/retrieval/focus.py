"""Move up the passages that a query singles out by more than its words.

The fitted score says how well a passage matches. What is added here says that the query pointed at it:

- A document that is named, or is the last or first of a series, leads.
- So does a passage with a quoted phrase, if the query is nothing else. In a longer query, a phrase or an identifier
  such as SUP-4471 is worth a bonus.
- A document of the period that is named is worth a bonus, since a date in a question may not be that of its answer.
- So are the two newest documents that contend for "the latest on" a topic.
- A document that is chosen by its date brings its summary or decision along.

Only a few passages move, so that a wrong guess leaves room for the rest.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np

from brain.evidence.quotes import Quoter
from brain.retrieval import exact, times
from brain.retrieval.candidates import Candidate, Scorer
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import Keys, key_of
from brain.retrieval.postings import load_postings
from brain.text.terms import terms_of

if TYPE_CHECKING:
    from brain.retrieval.ranking import Hit

MOST_MOVED = 8
MOST_CONFIRMED = 300
SUMMARY_HEADINGS = "decision outcome summary abstract conclusion"
COMMON_IDENTIFIER = 20
# In units of the fitted score, in which the best match of meaning is worth about 5.
LEAD, BONUS, YEAR_BONUS = 6.0, 4.0, 1.5
CONTENDING, SUMMARY_BEHIND = 3.0, 1.0


def apply_focus(scorer: Scorer, quoter: Quoter, candidates: list[Candidate], limit: int) -> list[Candidate]:
    """Best first."""
    if not candidates:
        return []
    moved = _move_named(scorer, candidates[0].score) or _with_summary(scorer, _move_dated(scorer, candidates))
    candidates = merge(candidates, moved)
    for phrase in scorer.query.phrases:
        candidates = merge(candidates, _move_phrase(scorer, quoter, candidates, phrase, limit))
    return candidates


def merge(candidates: Sequence[Candidate], moved: Iterable[Candidate]) -> list[Candidate]:
    by_key = {candidate.key: candidate for candidate in (*candidates, *moved)}
    return sorted(by_key.values(), key=lambda candidate: -candidate.score)


def put_end_first(hits: list["Hit"], end: times.End | None) -> list["Hit"]:
    """Of the hits that match about as well as the best, the newest leads, or the oldest."""
    if not (hits and end) or any(hit.is_singled_out and end.series for hit in hits):
        return hits
    least = hits[0].score - (CONTENDING / 2 if end.is_implied else CONTENDING)
    dated = {hit: time for hit in hits if hit.score >= least and hit.is_relevant and (time := _time_of(hit))}
    if not dated or (end.is_implied and hits[0] not in dated):
        return hits
    leader = (max if end.is_latest else min)(dated, key=dated.__getitem__)
    if leader is hits[0]:
        return hits
    return [replace(leader, score=hits[0].score + 0.1), *(hit for hit in hits if hit is not leader)]


def _time_of(hit: "Hit") -> datetime | None:
    return hit.quote.row.time or hit.quote.artifact.written_at


def _move_named(scorer: Scorer, best: float) -> list[Candidate]:
    moved = []
    for mention in scorer.query.mentions:
        parts = [part for artifact in mention.artifacts for part in artifact.part_ids]
        own = scorer.score_parts(parts)
        if own and scorer.query.wants_summary:
            own = merge(own, _lead(_score_summary(scorer, parts), own[0].score))
        moved += _lead(own[: MOST_MOVED // len(scorer.query.mentions) or 1], best)
    return moved


def _with_summary(scorer: Scorer, moved: list[Candidate]) -> list[Candidate]:
    """The words of a date match a document's timeline or heading, so its summary would otherwise be left behind."""
    if not moved:
        return []
    leader = moved[0]
    scores = {candidate.key: candidate.score for candidate in moved}
    level = leader.score - SUMMARY_BEHIND
    summary = _score_summary(scorer, [leader.part])[:2]
    return moved + [replace(leader, key=own.key, score=max(scores.get(own.key, own.score), level)) for own in summary]


def _score_summary(scorer: Scorer, parts: list[int]) -> list[Candidate]:
    """The first passages under a heading such as "Decision"."""
    headed = [np.empty(0, np.int64)]
    for keys, entries, _ in load_postings(scorer.corpus, terms_of(SUMMARY_HEADINGS)).values():
        headed.append(keys[np.isin(keys >> 32, parts) & (entries["field"] > 0)])
    keys = np.unique(np.concatenate(headed))
    first = keys[np.argsort(scorer.corpus.content_order(keys))][: MOST_MOVED // 2]
    return _score_only(scorer, first)


def _score_only(scorer: Scorer, keys: Keys) -> list[Candidate]:
    return [candidate for candidate in scorer.score_keys(keys) if candidate.key in keys]


def _move_dated(scorer: Scorer, candidates: Sequence[Candidate]) -> list[Candidate]:
    corpus, end, best = scorer.corpus, scorer.query.end, candidates[0].score
    in_period, is_narrow = times.load_written_in_period(corpus, scorer.query.asked)
    of_period = scorer.score_parts([part.id for part in in_period])
    if end and end.series:
        if not scorer.query.period and len(keys := times.find_end_of_notes(corpus, end, candidates[0].part)):
            return _lead(_score_only(scorer, keys)[:MOST_MOVED], best)
        ranked = [candidate.part for candidate in of_period or candidates if candidate.score >= best - LEAD]
        if parts := times.find_end_of_series(corpus, end, scorer.matches.titled, ranked, in_period):
            return _lead(scorer.score_parts(parts)[:MOST_MOVED], best)
    if of_period and is_narrow and scorer.query.period:
        return _add(of_period[:MOST_MOVED], BONUS)
    if of_period:  # a year, or a "today", is often said in passing
        return _nudge(of_period[:MOST_MOVED], BONUS if is_narrow else YEAR_BONUS)
    return _move_end_of_topic(corpus, end, candidates) if end and not end.is_implied else []


def _move_end_of_topic(corpus: Corpus, end: times.End, candidates: Sequence[Candidate]) -> list[Candidate]:
    """What is newer may be in other words, and so well behind. The reranker then tells if it is on the topic."""
    contenders = dict.fromkeys(
        candidate.part for candidate in candidates if candidate.score >= candidates[0].score - LEAD
    )
    moved = []
    for part, bonus in zip(times.order_from_end(corpus, end, list(contenders)), (LEAD, LEAD / 2), strict=False):
        moved += _nudge([candidate for candidate in candidates if candidate.part == part][: MOST_MOVED // 2], bonus)
    return moved


def _move_phrase(
    scorer: Scorer, quoter: Quoter, candidates: Sequence[Candidate], phrase: str, limit: int
) -> list[Candidate]:
    corpus, query = scorer.corpus, scorer.query
    holders = exact.find_holders(corpus, phrase)
    is_alone = query.own <= terms_of(phrase).keys()
    if not (is_alone or phrase in query.quoted) and len(holders) > COMMON_IDENTIFIER:
        return []
    ranked = [candidate.key for candidate in candidates]
    unranked = np.setdiff1d(holders, ranked)
    in_order = np.concatenate([np.compress(np.isin(ranked, holders), ranked), scorer.order_by_words(unranked)])
    pattern, count = exact.compile_phrase(phrase), limit if is_alone else MOST_MOVED
    found = exact.confirm(corpus, quoter, in_order[:MOST_CONFIRMED].tolist(), pattern, count)
    keys = {key_of(quote.row) for quote in found}
    scored = merge(scorer.score_keys(np.array(sorted(keys.difference(ranked)), np.int64)), candidates)
    confirmed = [candidate for candidate in scored if candidate.key in keys]
    if is_alone and confirmed:
        return _add(confirmed, candidates[0].score - confirmed[-1].score + 2 * LEAD)
    return _add(confirmed, BONUS)


def _lead(candidates: Sequence[Candidate], best: float) -> list[Candidate]:
    return _add(candidates, best - candidates[0].score + LEAD) if candidates else []


def _add(candidates: Sequence[Candidate], bonus: float) -> list[Candidate]:
    return [replace(candidate, score=candidate.score + bonus, is_singled_out=True) for candidate in candidates]


def _nudge(candidates: Sequence[Candidate], bonus: float) -> list[Candidate]:
    """These are favoured, but too loosely to count as singled out."""
    return [replace(candidate, score=candidate.score + bonus) for candidate in candidates]
