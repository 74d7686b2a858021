"""A briefing, and its Markdown."""

from pydantic import Field

from brain.addresses import name_of
from brain.episodes.views import Episode
from brain.memory.views import Conflict, Memory
from brain.messages import Reply
from brain.packs import markdown
from brain.store import tables as t
from connectors.cleaning import one_line
from connectors.locators import Locator, describe

NOTHING = "There is nothing to resume."
LEFT_OPEN = "left open by the latest session"
LONGEST_OUTCOME = 500


class Briefing(Reply):
    """Each list has the caller's project first, and is then newest first."""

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


def render_briefing(briefing: Briefing, omitted: int) -> str:
    blocks = [markdown.PREAMBLE if briefing.size or omitted else NOTHING]
    blocks += markdown.section("Current state", [_write_episode(episode) for episode in briefing.state])
    sections = {
        "Recent decisions": briefing.decisions,
        "Constraints": briefing.constraints,
        "Open work": briefing.open_work,
        "Next steps": briefing.next_steps,
    }
    unreviewed = []
    for title, memories in sections.items():
        blocks += markdown.section(title, [_write_memory(memory) for memory in memories if memory.admitted])
        note = LEFT_OPEN if memories is briefing.next_steps else ""
        unreviewed += [_write_memory(memory, note) for memory in memories if not memory.admitted]
    blocks += markdown.section(markdown.UNREVIEWED, unreviewed)
    conflicts = [markdown.write_conflict(conflict, _write_source) for conflict in briefing.conflicts]
    blocks += markdown.section(markdown.CONFLICTS, conflicts)
    if omitted:
        blocks.append(f"Left out to fit the budget: {omitted} more.")
    return markdown.enclose(blocks)


def _write_memory(memory: Memory, note: str = "") -> str:
    return markdown.write_memory(memory, _write_source(memory), note)


def _write_episode(episode: Episode) -> str:
    facts = markdown.join_facts(episode.status, markdown.write_day(episode.ended_at))
    outcome = f"\nOutcome: {one_line(episode.outcome, limit=LONGEST_OUTCOME)}" if episode.outcome else ""
    return markdown.fence(f"{facts} {_write_place(episode.uri, episode.locator)}", episode.title + outcome)


def _write_source(memory: Memory) -> str:
    cited = memory.evidence[0]
    if cited.uri.startswith(t.MANAGED):
        return f"[{markdown.join_facts(cited.title)}]"
    return _write_place(cited.uri, cited.locator)


def _write_place(uri: str, locator: Locator) -> str:
    return f"[{markdown.join_facts(name_of(uri), describe(locator))}]"
