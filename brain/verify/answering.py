"""Whether what was found answers a question or bears on a task."""

import re
from collections.abc import Sequence

from brain.retrieval.ranking import Hit

_ASKS = re.compile(
    r"\?\W*$|^(?:who|whom|whose|what|which|why|how|(?:when|where) (?:is|are|was|were|do|does|did|will|can|should)"
    r"|is|are|was|were|does|did|do(?! not))\b(?!.*[.!]$)",
    re.IGNORECASE,
)


def is_question(text: str) -> bool:
    return bool(_ASKS.search(text))


def answers(query: str, hits: Sequence[Hit]) -> bool:
    return any(hit.is_relevant for hit in hits)
