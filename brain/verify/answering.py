"""Whether what was found answers a question or bears on a task. Packs and `verify` abstain by this one test.

The reranker's logit alone cannot tell an answer in other words from a passage that shares the topic, and it runs low on
conversations, rows and tasks. So the bar is low, and rises for a question with words that no readable source has: that
is what sets "who runs the checkout vendor?" apart in a brain that only knows of a checkout outage. A task may well name
things that do not exist yet, so for a task the bar rises less.
"""

import re
from collections.abc import Sequence

from brain.retrieval.ranking import Hit

FLOOR = -7.0
RISE = 24.0
HIGHEST_FOR_QUESTION, HIGHEST_FOR_TASK = -1.5, -5.0

_ASKS = re.compile(
    r"\?\W*$|^(?:who|whom|whose|what|which|why|how|(?:when|where) (?:is|are|was|were|do|does|did|will|can|should)"
    r"|is|are|was|were|does|did|do(?! not))\b(?!.*[.!]$)",
    re.IGNORECASE,
)


def is_question(text: str) -> bool:
    return bool(_ASKS.search(text))


def answers(query: str, hits: Sequence[Hit], unheard: float = 0.0) -> bool:
    """`unheard` is the share of the query's words that no readable source has, which `unheard_share` measures."""
    bar = min(FLOOR + RISE * unheard, HIGHEST_FOR_QUESTION if is_question(query) else HIGHEST_FOR_TASK)
    return any(hit.relevance >= bar for hit in hits)
