"""For a question about the past, the episodes that it is about, and the cause, decision and outcome of each.

Such a question seldom shares words with what was decided, so those memories would not be found by themselves.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ColumnElement

from brain.access.transactions import View
from brain.episodes.listing import episodes_holding
from brain.graph.structure import made_in
from brain.memory.drafts import MemoryType
from brain.memory.listing import closest
from brain.retrieval.candidates import Candidate
from brain.store import tables as t

VOTERS = 30
SCORE_PER_HALVING = 2.0
LEAST_SHARE = 0.2
MOST_STORIES = 2
BEATS = (MemoryType.INCIDENT, MemoryType.DECISION, MemoryType.OUTCOME)

_RETROSPECTIVE = re.compile(
    r"\b(?:why (?:did|was|were|had)|what (?:happened|went wrong|caused)|(?:what|how) (?:did|have) we)\b", re.IGNORECASE
)


def stories_for(view: View, task: str, candidates: Sequence[Candidate]) -> list[t.Episode]:
    """The best passages vote for their episodes, each by how near it comes to the best."""
    if not _RETROSPECTIVE.search(task):
        return []
    votes = {each.key: 2 ** ((each.score - candidates[0].score) / SCORE_PER_HALVING) for each in candidates[:VOTERS]}
    tally = defaultdict[t.Episode, float](float)
    for key, episode in episodes_holding(view, list(votes)).items():
        tally[episode] += votes[key]
    leading = sorted(tally, key=lambda episode: -tally[episode])[:MOST_STORIES]
    return [episode for episode in leading if tally[episode] >= LEAST_SHARE * sum(votes.values())]


def beats_of(view: View, task: str, stories: Sequence[t.Episode], servable: ColumnElement[bool]) -> list[UUID]:
    """Of each kind of memory, the one in each episode that is nearest to the task."""
    return [
        id
        for episode in stories
        for kind in BEATS
        for id in closest(view, task, 1, servable, made_in(episode), t.Assertion.type == kind)
    ]
