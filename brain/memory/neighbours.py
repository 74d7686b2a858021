"""Tie assertions to the close neighbours that they restate or contradict.

Neighbours come from the same space, classification and audience, held for review or not. Each scope gives its own few,
so what a caller cannot read never crowds out what they can. The models run before the lock is taken, and afterwards
only for what another worker has committed in between.

Files give far more statements than people propose. So two that were both extracted are compared only if they share
words, which an index finds without reading the rest of the space.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, Text, Uuid, bindparam, cast, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY, insert
from sqlalchemy.orm import Session, aliased

from brain.claims.parsing import extract_claim
from brain.claims.relations import VERSION, Relation, relate
from brain.claims.vectors import embed_statement
from brain.memory.drafts import PLAIN_SCORE, MemoryType
from brain.store import tables as t
from brain.store.postgres import among

MIN_SIMILARITY = 0.75
MIN_EXTRACTED_SIMILARITY = 0.90
MOST_JUDGED = 4
TELLING_WORDS = 8
# Two tasks or outcomes in like words are usually two pieces of work.
TRANSIENT_TYPES = (MemoryType.TASK, MemoryType.QUESTION, MemoryType.OUTCOME)

Relations = dict[tuple[UUID, UUID], Relation]
Searches = dict[tuple[int, bool], dict[UUID, str]]
"""By their scope and whether they were extracted: assertions, each with a query for its words."""


def lock_spaces(db: Session, scope_ids: Collection[int]) -> None:
    """Whatever changes a space's memories holds this, so that two writers cannot each miss the other."""
    spaces = select(func.hashtext(t.Scope.space)).where(among(t.Scope.id, scope_ids))
    for space in sorted(set(db.scalars(spaces))):
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("memories"), space)))


def tie_to_neighbours(db: Session, assertions: Sequence[t.Assertion], *, also_lock: Collection[int] = ()) -> None:
    """Add `same` and `conflict` ties. The spaces stay locked until the transaction ends."""
    if not assertions:
        lock_spaces(db, also_lock)
        return
    scopes = {assertion.scope_id for assertion in assertions}
    searches, judge = _prepare_searches(db, assertions), cache(relate)
    _judge_all(db, searches, judge)
    lock_spaces(db, scopes.union(also_lock))
    found = _judge_all(db, searches, judge)
    scope_of = {assertion.id: assertion.scope_id for assertion in assertions}
    rows = [
        {"assertion_id": id, "scope_id": scope_of[id], "other_id": other, "kind": t.TieKind(relation)}
        for (id, other), relation in found.items()
    ]
    if rows:
        db.execute(insert(t.Tie).values(judge_version=VERSION).on_conflict_do_nothing(), rows)


def select_peer_scopes(scope_ids: Collection[int]) -> Select[int]:
    """Select the scopes that are peers of these."""
    own = aliased(t.Scope)
    return select(t.Scope.id).join(own, are_peers(own, t.Scope)).where(among(own.id, scope_ids))


def are_peers(one: type[t.Scope], other: type[t.Scope]) -> ColumnElement[bool]:
    """Whether two scopes differ only in who holds them."""
    is_alike = (one.space == other.space) & (one.classification == other.classification)
    return is_alike & one.audience_id.is_not_distinct_from(other.audience_id)


def _prepare_searches(db: Session, assertions: Sequence[t.Assertion]) -> Searches:
    lasting = [assertion for assertion in assertions if assertion.type not in TRANSIENT_TYPES]
    if not lasting:
        return {}
    claims = [extract_claim(assertion.statement) for assertion in lasting]
    listed = func.unnest(literal(claims, ARRAY(Text))).table_valued("claim", with_ordinality="place").render_derived()
    words = db.scalars(select(func.tsvector_to_array(t.words_of(listed.c.claim))).order_by(listed.c.place))
    searches: Searches = defaultdict(dict)
    for assertion, own in zip(lasting, words, strict=True):
        searches[assertion.scope_id, assertion.author is None][assertion.id] = _pair_words(own)
    return searches


def _pair_words(words: Sequence[str]) -> str:
    """A query for any two of the longest words, which tend to be the rarest, or for one where there are hardly any."""
    longest = sorted(words, key=len, reverse=True)[:TELLING_WORDS]
    quoted = ["'{}'".format(word.replace("\\", "\\\\").replace("'", "''")) for word in longest]
    groups = combinations(quoted, 2 if len(quoted) > 3 else 1)
    return " | ".join(map(" & ".join, groups))


def _judge_all(db: Session, searches: Searches, judge: Callable[..., Relation]) -> Relations:
    relations: Relations = {}
    for (scope_id, is_extracted), words in searches.items():
        query = _select_neighbours(scope_id, is_extracted=is_extracted)
        for pair in db.execute(query, {"ids": list(words), "words": list(words.values())}).all():
            relation = judge(pair.statement, pair.other_statement, wary=is_extracted or pair.other_author is None)
            if relation != Relation.NEW:
                relations[pair.id, pair.other_id] = relation
    return relations


@lru_cache(maxsize=64)
def _select_neighbours(scope_id: int, *, is_extracted: bool) -> Select[*tuple[Any, ...]]:
    """Each of `ids` with its nearest neighbours. It is kept, since building it takes longer than running it."""
    own, other = aliased(t.Assertion), t.Assertion
    asked = func.unnest(bindparam("ids", type_=ARRAY(Uuid)), bindparam("words", type_=ARRAY(Text)))
    search = asked.table_valued("id", "words").render_derived()
    similarity = -other.embedding.max_inner_product(own.embedding)
    place = func.dense_rank().over(partition_by=other.scope_id, order_by=(similarity.desc(), other.statement))
    query = (
        select(other.id, other.statement, other.author, place.label("place"))
        .where(other.scope_id.in_(select_peer_scopes([scope_id])), other.key != own.key)
        .where(other.type.not_in(TRANSIENT_TYPES), similarity >= MIN_SIMILARITY)
    )
    if is_extracted:
        query = query.where(*_may_compare(own, other, cast(search.c.words, TSQUERY)))
    near = query.correlate(own, search).lateral()
    return (
        select(own.id, own.statement, *(near.c[name].label(f"other_{name}") for name in ("id", "statement", "author")))
        .join_from(search, own, own.id == search.c.id)
        .join(near, near.c.place <= MOST_JUDGED)
    )


def _may_compare(
    own: type[t.Assertion], other: type[t.Assertion], words: ColumnElement[Any]
) -> list[ColumnElement[bool]]:
    """The conditions on the neighbours of an extracted assertion."""
    # A document's lines are alike through their shared subject, so only those that it states plainly are compared.
    is_sibling = (own.authority == t.Authority.DOCUMENT) & (other.part_id == own.part_id) & (other.time == own.time)
    are_plain = (own.confidence == PLAIN_SCORE) & (other.confidence == PLAIN_SCORE)
    is_close = -other.embedding.max_inner_product(own.embedding) >= MIN_EXTRACTED_SIMILARITY
    shares_words = t.words_of(other.statement).bool_op("@@")(words)
    is_proposal = other.author.is_not(None)
    return [is_proposal | shares_words, is_proposal | (is_close & (are_plain | ~is_sibling))]


def similarity_to(statement: str) -> ColumnElement[float]:
    return -t.Assertion.embedding.max_inner_product(embed_statement(statement))  # type: ignore[no-any-return]
