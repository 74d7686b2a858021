"""For a question about the past, the episodes that it is about, and the cause, decision and outcome of each.

Such a question seldom shares words with what was decided, so those memories would not be found by themselves.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ColumnElement

from brain.access.transactions import View
from brain.episodes.listing import find_episodes_by_passage
from brain.graph.structure import is_asserted_in
from brain.memory.drafts import MemoryType
from brain.memory.listing import find_similar_memories
from brain.retrieval.candidates import Candidate
from brain.store import tables as t

MOST_VOTERS = 30
SCORE_PER_HALVING = 2.0
LEAST_SHARE = 0.2
MOST_EPISODES = 2
KEY_TYPES = (MemoryType.INCIDENT, MemoryType.DECISION, MemoryType.OUTCOME)

_RETROSPECTIVE = re.compile(
    r"\b(?:why (?:did|was|were|had)|what (?:happened|went wrong|caused)|(?:what|how) (?:did|have) we)\b", re.IGNORECASE
)


def find_past_episodes(view: View, task: str, candidates: Sequence[Candidate]) -> list[t.Episode]:
    """The best passages vote for their episodes, each by how near it comes to the best."""
    if not _RETROSPECTIVE.search(task):
        return []
    voters = candidates[:MOST_VOTERS]
    votes = {voter.key: 2 ** ((voter.score - voters[0].score) / SCORE_PER_HALVING) for voter in voters}
    tally = defaultdict[t.Episode, float](float)
    for key, episode in find_episodes_by_passage(view, list(votes)).items():
        tally[episode] += votes[key]
    leading = sorted(tally, key=lambda episode: -tally[episode])[:MOST_EPISODES]
    return [episode for episode in leading if tally[episode] >= LEAST_SHARE * sum(votes.values())]


def find_key_memories(
    view: View, task: str, episodes: Sequence[t.Episode], servable: ColumnElement[bool]
) -> list[UUID]:
    """Of each kind of memory, the one in each episode that is nearest to the task."""
    ids = []
    for episode in episodes:
        for kind in KEY_TYPES:
            ids += find_similar_memories(view, task, 1, servable, is_asserted_in(episode), t.Assertion.type == kind)
    return ids
