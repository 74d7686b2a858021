"""How much of a query is foreign to the sources that a caller may read."""

from sqlalchemy import Integer, exists, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY

from brain.memory.values import read
from brain.retrieval.field import Field
from brain.retrieval.query import Query
from brain.retrieval.terms import terms_of
from brain.store import tables as t

# A question is made of these, and its answer need not be.
_ASKING = frozenset(terms_of("long many much often far get happen know tell say need want kind mean like use please"))


def unheard_share(field: Field, query: Query) -> float:
    """Dates and amounts are left out, since they can be written in many ways."""
    words = [
        terms for word in set(read(query.asked).words) if (terms := terms_of(word).keys() - _ASKING - query.explained)
    ]
    term = func.unnest(literal(sorted(set().union(*words)), ARRAY(Integer))).column_valued("wanted")
    is_indexed = exists().where(t.Posting.term == term, field.holds(t.Posting))
    heard = set(field.view.db.scalars(select(term).where(is_indexed)))
    return sum(not terms & heard for terms in words) / max(len(words), 1)
