"""How well drafts agree with labels."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from statistics import fmean

from benchmarks.sieve.corpus import Log
from brain.memory.drafts import MemoryDraft

CREDITED_LINES = 4


def memory_figures(results: Sequence[tuple[Log, Sequence[MemoryDraft]]]) -> dict[str, float]:
    """Recall is the share of labelled memories with a cited line, and precision the share of drafts that cite one."""
    found, right, kept = [], [], 0
    for log, drafts in results:
        places = [[log.line(index) for index in draft.cites] for draft in drafts]
        made = [set(place[:CREDITED_LINES]) for place in places]
        credited, wanted = set[int]().union(*made), set[int]().union(*log.gold)
        found += [bool(lines & credited) for lines in log.gold]
        right += [bool(lines & wanted) for lines in made]
        kept += len(set[int]().union(*places))
    return {
        "memories": len(right),
        "memory_recall": _mean(found),
        "memory_precision": _mean(right),
        "lines_kept": round(kept / sum(log.lines for log, _ in results), 3),
    }


def episode_figures(results: Sequence[tuple[Log, Sequence[int]]]) -> dict[str, float]:
    """Pk, given the lines where episodes start: how often two lines half a topic apart are wrongly joined or parted."""
    errors = []
    for log, starts in results:
        gap = max(1, round(log.lines / len(log.starts) / 2))
        for line in range(1, log.lines - gap + 1):
            truth, guess = (bisect(cuts, line) == bisect(cuts, line + gap) for cuts in (log.starts, starts))
            errors.append(truth != guess)
    return {"episodes": sum(len(starts) for _, starts in results), "episode_pk": _mean(errors)}


def _mean(values: Iterable[bool]) -> float:
    return round(fmean(list(values) or [0]), 3)
