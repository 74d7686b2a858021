"""Tie assertions to the close neighbours that they restate or contradict.

Neighbours come from the same space, classification and audience, held for review or not. Each scope gives its own few,
so what a caller cannot read never crowds out what they can. The models run before the lock is taken, and afterwards
only for what another worker has committed in between.

Files give far more statements than people propose. So two that were both extracted are compared only if they share
words, which an index finds without reading the rest of the space.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations
from uuid import UUID

from sqlalchemy import ColumnElement, Select, Text, bindparam, cast, func, literal, select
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
Searches = dict[t.Assertion, dict[str, object]]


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
    """The parameters with which `_select_neighbours` finds each assertion's neighbours."""
    lasting = [assertion for assertion in assertions if assertion.type not in TRANSIENT_TYPES]
    if not lasting:
        return {}
    claims = [extract_claim(assertion.statement) for assertion in lasting]
    listed = func.unnest(literal(claims, ARRAY(Text))).table_valued("claim", with_ordinality="place").render_derived()
    words = db.scalars(select(func.tsvector_to_array(t.words_of(listed.c.claim))).order_by(listed.c.place))
    return {
        assertion: {"id": assertion.id, "vector": embed_statement(assertion.statement), "words": _pair_words(own)}
        for assertion, own in zip(lasting, words, strict=True)
    }


def _pair_words(words: Sequence[str]) -> str:
    """A query for any two of the longest words, which tend to be the rarest, or for one where there are hardly any."""
    longest = sorted(words, key=len, reverse=True)[:TELLING_WORDS]
    quoted = ["'{}'".format(word.replace("\\", "\\\\").replace("'", "''")) for word in longest]
    groups = combinations(quoted, 2 if len(quoted) > 3 else 1)
    return " | ".join(map(" & ".join, groups))


def _judge_all(db: Session, searches: Searches, judge: Callable[..., Relation]) -> Relations:
    relations: Relations = {}
    for assertion, search in searches.items():
        for other_id, statement, author in _find_neighbours(db, assertion, search):
            relation = judge(assertion.statement, statement, wary=not (author and assertion.author))
            if relation != Relation.NEW:
                relations[assertion.id, other_id] = relation
    return relations


def _find_neighbours(
    db: Session, assertion: t.Assertion, search: dict[str, object]
) -> Iterator[tuple[UUID, str, str | None]]:
    query = _select_neighbours(assertion.scope_id, is_extracted=assertion.author is None)
    found: defaultdict[int, set[str]] = defaultdict(set)
    for id, scope_id, statement, author in db.execute(query, search):
        if statement in found[scope_id] or len(found[scope_id]) < MOST_JUDGED:
            found[scope_id].add(statement)
            yield id, statement, author


@lru_cache(maxsize=64)
def _select_neighbours(scope_id: int, *, is_extracted: bool) -> Select[UUID, int, str, str | None]:
    """Nearest first. It is kept, since building it takes longer than running it."""
    own, other = aliased(t.Assertion), t.Assertion
    similarity = -other.embedding.max_inner_product(bindparam("vector"))
    query = (
        select(other.id, other.scope_id, other.statement, other.author)
        .join(own, own.id == bindparam("id"))
        .where(other.scope_id.in_(select_peer_scopes([scope_id])), other.key != own.key)
        .where(other.type.not_in(TRANSIENT_TYPES), similarity >= MIN_SIMILARITY)
        .order_by(similarity.desc(), other.statement)
    )
    if not is_extracted:
        return query
    # A document's lines are alike through their shared subject, so only those that it states plainly are compared.
    is_sibling = (own.authority == t.Authority.DOCUMENT) & (other.part_id == own.part_id) & (other.time == own.time)
    are_plain = (own.confidence == PLAIN_SCORE) & (other.confidence == PLAIN_SCORE)
    is_close = (similarity >= MIN_EXTRACTED_SIMILARITY) & (are_plain | ~is_sibling)
    shares_words = t.words_of(other.statement).bool_op("@@")(cast(bindparam("words", type_=Text), TSQUERY))
    is_proposal = other.author.is_not(None)
    return query.where(is_proposal | shares_words, is_proposal | is_close)


def similarity_to(statement: str) -> ColumnElement[float]:
    return -t.Assertion.embedding.max_inner_product(embed_statement(statement))  # type: ignore[no-any-return]
