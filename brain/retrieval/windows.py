"""The stretch of a long text that has most of a query's words. A reranker takes longer the more it reads."""

import re
from collections.abc import Set

from brain.text.terms import terms_of

PIECE = 40
REPEAT_SHARE = 0.1

_PIECES = re.compile(rf".{{1,{PIECE}}}\S*", re.DOTALL)


def find_window(text: str, terms: Set[int], length: int) -> str:
    """About `length` characters, cut between words. Where that is as good as any other, it is the text's opening."""
    if len(text) <= length:
        return text
    pieces = _PIECES.findall(text)
    found = [terms & terms_of(piece).keys() for piece in pieces]
    count = max(len(pieces) * length // len(text), 1)
    runs = [found[start : start + count] for start in range(len(pieces) - count + 1)]
    scores = [len(set().union(*run)) + REPEAT_SHARE * sum(map(len, run)) for run in runs]
    first = start = scores.index(max(scores))
    while first and scores[start + 1 :] and scores[start + 1] == scores[first]:
        start += 1
    start -= (start - first) // 3  # an answer follows its topic's words more often than it leads them
    return "".join(pieces[start : start + count]).strip()
