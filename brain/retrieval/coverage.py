"""Whether what was found answers a question or bears on a task. Packs and `verify` abstain by this one test.

The reranker's logit alone cannot tell an answer in other words from a passage that shares the topic, and it runs low on
conversations, rows and tasks. So the bar is low, and rises for a question with words that no readable source has: that
is what sets "who runs the checkout vendor?" apart in a brain that only knows of a checkout outage. A task may well name
things that do not exist yet, and a table may never name its own subject, so for those the bar rises less.
"""

import re
from collections.abc import Sequence

from sqlalchemy import Integer, exists, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY

from brain.claims.parsing import parse_sentence
from brain.index.model_input import is_row
from brain.retrieval.corpus import Corpus
from brain.retrieval.query import Query
from brain.retrieval.ranking import Hit
from brain.store import tables as t
from brain.text.terms import terms_of

FLOOR = -7.0
RISE = 24.0
STRICT, LENIENT = -1.5, -5.0

_ASKS = re.compile(
    r"\?\W*$|^(?:who|whom|whose|what|which|why|how|(?:when|where) (?:is|are|was|were|do|does|did|will|can|should)"
    r"|is|are|was|were|does|did|do(?! not))\b(?!.*[.!]$)",
    re.IGNORECASE,
)


def is_question(text: str) -> bool:
    return bool(_ASKS.search(text))


def answers(query: str, hits: Sequence[Hit], unheard: float = 0.0) -> bool:
    """`unheard` is the share of the query's words that no readable source has, which `unheard_share` measures."""

    def bar(hit: Hit) -> float:
        is_strict = is_question(query) and not is_row(hit.quote.passage)
        return min(FLOOR + RISE * unheard, STRICT if is_strict else LENIENT)

    return any(hit.relevance >= bar(hit) for hit in hits)


# A question is made of these, and its answer need not be.
_ASKING = frozenset(terms_of("long many much often far get happen know tell say need want kind mean like use please"))


def unheard_share(corpus: Corpus, query: Query) -> float:
    """Dates and amounts are left out, since they can be written in many ways."""
    words = [
        terms
        for word in set(parse_sentence(query.asked).words)
        if (terms := terms_of(word).keys() - _ASKING - query.explained)
    ]
    term = func.unnest(literal(sorted(set().union(*words)), ARRAY(Integer))).column_valued("wanted")
    is_indexed = exists().where(t.Posting.term == term, corpus.holds(t.Posting))
    heard = set(corpus.view.db.scalars(select(term).where(is_indexed)))
    return sum(not terms & heard for terms in words) / max(len(words), 1)
