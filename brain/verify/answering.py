"""Whether what was found answers a question or bears on a task. Packs and `verify` abstain by this one test.

The reranker's logit alone cannot tell an answer in other words from a passage that shares the topic, and it runs low on
conversations, rows and tasks. So the bar is low, and rises for a question with words that no readable source has: that
is what sets "who runs the checkout vendor?" apart in a brain that only knows of a checkout outage. A task may well name
things that do not exist yet, and a table may never name its own subject, so for those the bar rises less.
"""

import re
from collections.abc import Sequence

from brain.retrieval.gist import is_row
from brain.retrieval.ranking import Hit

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
