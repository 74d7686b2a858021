"""Split a conversation into episodes, and describe each."""

from collections.abc import Sequence
from itertools import pairwise

from brain.claims.patterns import phrases
from brain.episodes.activity import MAX_FILES, Activity
from brain.episodes.boundaries import find_boundaries
from brain.episodes.drafts import EpisodeDraft, Phase, Status
from brain.episodes.entities import Kind, find_entities
from brain.episodes.messages import Embed, Message, assemble_messages, is_meeting
from brain.episodes.outcomes import judge_outcome
from brain.episodes.titles import measure_rarity, write_title_and_goal
from connectors.base import Passage

_PLANS = phrases(r"(?:the|my|our) plan|I (?:propose|suggest|recommend)|next steps?|let's|we (?:should|decided|agreed)")


def segment(passages: Sequence[Passage], embed: Embed) -> list[EpisodeDraft]:
    """Episodes cover every passage from the first message on, without overlap. A document has none."""
    messages = assemble_messages(passages)
    if not messages:
        return []
    starts = find_boundaries(messages, passages, embed)
    meeting = is_meeting(messages)
    stretches = [messages[start:stop] for start, stop in pairwise([*starts, len(messages)])]
    spans = pairwise([*(stretch[0].first for stretch in stretches), len(passages)])
    rarity = measure_rarity(stretches)
    drafts = []
    for stretch, boundary, (first, stop) in zip(stretches, starts.values(), spans, strict=True):
        activity = Activity(passages[first:stop])
        title, goal = write_title_and_goal(stretch, rarity, commit_subject=activity.commit_subject, is_meeting=meeting)
        turns = enumerate((passage.turn for passage in passages[first:stop]), first)
        last_tool = max((position for position, turn in turns if turn and turn.tool), default=-1)
        is_latest = stop == len(passages)
        status, outcome = judge_outcome(stretch, activity, last_tool=last_tool, is_latest=is_latest, is_meeting=meeting)
        named = sorted({entity for message in stretch for entity in find_entities(message.prose)})
        drafts.append(
            EpisodeDraft(
                first=first,
                last=stop - 1,
                boundary=boundary,
                title=title,
                goal=goal,
                outcome=outcome,
                status=status,
                phases=_list_phases(stretch, activity, status),
                files=activity.files,
                commands=activity.commands,
                commits=_list_names(Kind.COMMIT, named, activity.commits),
                tickets=_list_names(Kind.TICKET, named),
            )
        )
    return drafts


def _list_phases(messages: Sequence[Message], activity: Activity, status: Status) -> tuple[Phase, ...]:
    seen = {Phase.UNDERSTAND, *activity.phases}
    if any(_PLANS.search(message.prose) for message in messages):
        seen.add(Phase.PLAN)
    if status is Status.COMPLETED:
        seen.add(Phase.CONCLUDE)
    return tuple(phase for phase in Phase if phase in seen)


def _list_names(kind: Kind, entities: Sequence[tuple[Kind, str]], observed: Sequence[str] = ()) -> tuple[str, ...]:
    names = [name for entity_kind, name in entities if entity_kind is kind]
    return tuple(dict.fromkeys([*observed, *names]))[:MAX_FILES]
