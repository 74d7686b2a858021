"""A request for context, and the pack that answers it."""

from uuid import UUID

from pydantic import Field

from brain.episodes.views import Episode
from brain.evidence.views import Citation, Unquoted
from brain.memory.views import Conflict, Memory
from brain.messages import Reply, SpaceFilter, Text, Time
from brain.packs.projects import ProjectFolder
from brain.periods import Period
from brain.retrieval.coverage import Coverage
from brain.tables.views import Insight


class ContextRequest(Period):
    task: Text = Field(description="The question or task, in plain words.")
    tokens: int = Field(2000, ge=100, le=50_000, description="The most that `text` may take.")
    space: SpaceFilter = None
    as_of: Time | None = Field(None, description="Only what had been said or written by then.")
    strict: bool = Field(False, description="Only reviewed memories of document authority or better.")
    project: ProjectFolder = None


class Tokens(Reply):
    budget: int
    used: int


class Omitted(Reply):
    """What was relevant and did not fit."""

    evidence: int = 0
    memories: int = 0
    episodes: int = 0


class Contents(Reply):
    evidence: list[Citation] = []
    memories: list[Memory] = []
    episodes: list[Episode] = []
    conflicts: list[Conflict] = []
    tables: list[Insight] = []
    unquoted: list[Unquoted] = Field([], description="What ranked well, in a connected service that did not answer.")
    warnings: list[str] = []
    omitted: Omitted = Omitted()
    coverage: Coverage = Coverage.ANSWERED
    missing_words: list[str] = Field([], description="Unless it is answered, the task's words that no source has.")

    def remembered(self) -> list[Memory]:
        return [*self.memories, *(memory for conflict in self.conflicts for memory in conflict.memories)]

    def citations(self) -> list[Citation]:
        return [*self.evidence, *(citation for memory in self.remembered() for citation in memory.evidence)]


class Pack(Contents):
    id: UUID
    task: str
    abstained: bool = Field(description="Nothing was judged to answer. `text` may still hold the closest evidence.")
    tokens: Tokens
    text: str = Field(description="The Markdown to put in a prompt.")
