"""How many candidates the cross-encoder judges. It is most of a request's cost, and seldom changes a clear result."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import inf

from brain.retrieval.weights import WEIGHTS

WAVE = 2  # fixed, so that no result depends on how many cores there are


@dataclass(frozen=True, slots=True)
class Effort:
    """Candidates are judged in order, for as long as the next could take the lead if it got the `hoped_logit`.

    None is judged if the first is ahead by `clear_lead`, and none beyond `depth`. Of a longer text, the
    cross-encoder reads only a `window` of so many characters.
    """

    depth: int
    hoped_logit: float = inf
    clear_lead: float = inf
    window: int | None = None

    def judge(
        self, scores: Sequence[float], needed: Collection[int], rerank: Callable[[list[int]], list[float]]
    ) -> list[float]:
        """Each candidate's logit, from its first-stage score. The places that are `needed` are judged in any case."""
        waiting = list(range(min(len(scores), self.depth)))
        if not needed and len(scores) > 1 and scores[0] - scores[1] > self.clear_lead:
            return [0.0] * len(scores)
        judged: dict[int, float] = {}
        wave = waiting if self.hoped_logit == inf else sorted({*waiting[:WAVE], *needed})
        while wave:
            judged |= zip(wave, rerank(wave), strict=True)
            to_beat = max(scores[place] + WEIGHTS.reranker * (judged[place] - self.hoped_logit) for place in judged)
            waiting = [place for place in waiting if place not in judged]
            wave = waiting[:WAVE] if waiting and scores[waiting[0]] > to_beat else []
        return _estimate_rest(scores, judged)


def _estimate_rest(scores: Sequence[float], judged: dict[int, float]) -> list[float]:
    """One that is not judged counts as a logit less relevant than all before it, for each point that it is behind."""
    logits, least, last = [], inf, 0.0
    for place, score in enumerate(scores):
        if place in judged:
            least, last = min(least, judged[place]), score
        logits.append(judged.get(place, least - max(last - score, 0)))
    return logits
