"""A briefing, and its Markdown. Whatever came from a source is a JSON string on one line, so it stays data."""

import json
import re

from pydantic import Field

from brain.episodes.views import Episode
from brain.evidence.addresses import name_of
from brain.memory.views import Conflict, Memory
from brain.messages import Reply
from brain.packs.rendering import PREAMBLE, TAG
from brain.store import tables as t
from connectors.cleaning import one_line
from connectors.locators import Locator, describe

NOTHING = "There is nothing to resume."
LONGEST_LINE = 500


class Briefing(Reply):
    """Each list is newest first."""

    state: list[Episode] = Field([], description="The latest stretches of work, and how each ended.")
    next_steps: list[Memory] = Field([], description="The tasks that the latest session left open.")
    decisions: list[Memory] = []
    open_work: list[Memory] = []
    constraints: list[Memory] = []
    conflicts: list[Conflict] = []

    @property
    def size(self) -> int:
        return sum(len(getattr(self, name)) for name in Briefing.model_fields)

    def memories(self) -> list[Memory]:
        disputed = [side for conflict in self.conflicts for side in conflict.memories]
        return [*self.next_steps, *self.decisions, *self.open_work, *self.constraints, *disputed]


def render(briefing: Briefing, omitted: int) -> str:
    sections = {
        "Current state": [_episode(each) for each in briefing.state],
        "Recent decisions": [_memory(each) for each in briefing.decisions],
        "Constraints": [_memory(each) for each in briefing.constraints],
        "Conflicts, newer first": ["\n  against: ".join(map(_memory, each.memories)) for each in briefing.conflicts],
        "Open work": [_memory(each) for each in briefing.open_work],
        "Next steps": [_memory(each) for each in briefing.next_steps],
    }
    blocks = [PREAMBLE if briefing.size or omitted else NOTHING]
    blocks += ["\n- ".join([f"## {title}", *lines]) for title, lines in sections.items() if lines]
    blocks += [f"Left out to fit the budget: {omitted} more."] if omitted else []
    body = re.sub(rf"(?i)<(?=\s*/?\s*{TAG})", "&lt;", "\n\n".join(blocks))
    return f"<{TAG}>\n{body}\n</{TAG}>"


def _episode(episode: Episode) -> str:
    outcome = f": {_quoted(episode.outcome)}" if episode.outcome else ""
    day = f"{episode.ended_at:%Y-%m-%d}" if episode.ended_at else None
    return f"{_quoted(episode.title)}{outcome} {_facts(episode.status, day, _place(episode.uri, episode.locator))}"


def _memory(memory: Memory) -> str:
    cited = memory.evidence[0]
    return f"{_quoted(memory.statement)} " + _facts(
        f"claimed by {memory.speaker or 'someone'}" if memory.attributed else memory.speaker,
        f"{memory.last_said:%Y-%m-%d}",
        "unreviewed" if memory.lifecycle == t.Lifecycle.CANDIDATE else None,
        f"from {memory.authority} output" if memory.authority in (t.Authority.TOOL, t.Authority.WEB) else None,
        memory.caution,
        _place(cited.uri, cited.locator),
    )


def _place(uri: str, locator: Locator) -> str | None:
    return None if uri.startswith(t.MANAGED) else f"{name_of(uri)}, {describe(locator)}"


def _facts(*facts: str | None) -> str:
    return f"({one_line(', '.join(filter(None, facts)), limit=LONGEST_LINE)})"


def _quoted(text: str) -> str:
    return json.dumps(one_line(text, limit=LONGEST_LINE), ensure_ascii=False)
