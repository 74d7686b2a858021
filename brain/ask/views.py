"""A question, and its answer."""

from typing import Literal

from pydantic import Field

from brain.evidence.views import Citation
from brain.messages import Reply, Request, SpaceFilter, Text, Time

Method = Literal["model", "computed", "excerpt"]


class Question(Request):
    question: Text
    space: SpaceFilter = None
    as_of: Time | None = Field(None, description="Only what had been said or written by then.")


class Sentence(Reply):
    """One sentence of an answer that is still being written, with its marks."""

    sentence: str


class Answer(Reply):
    answer: str = Field(description="Plain text. Each `[n]` in it counts the citations from 1.")
    citations: list[Citation]
    abstained: bool
    method: Method | None = None
    queries: list[str] = Field([], description="The SQL behind any computed figure.")
    warnings: list[str] = []
