"""The part that a section plays in minutes, a postmortem or a decision record, as its heading names it."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache


class Section(StrEnum):
    DECISION = "decision"
    PROPOSAL = "proposal"
    ACTIONS = "actions"
    CAUSE = "cause"
    FIX = "fix"
    SUMMARY = "summary"
    CONTEXT = "context"
    STATUS = "status"
    CONSEQUENCES = "consequences"
    TIMELINE = "timeline"
    LESSONS = "lessons"
    PEOPLE = "people"
    OPTIONS = "options"
    EXAMPLE = "example"
    GENERAL = "general"
    """Its name, such as "Discussion", says nothing of its subject."""


_NAMES = {
    Section.DECISION: r"decisions?(?: outcome| made| taken| log)?|agreed|agreements|resolutions|outcome"
    r"|consensus(?: \w+)?",
    Section.PROPOSAL: r"proposal|proposed solution",
    Section.ACTIONS: r"action(?:s|ables| items?| points?)?|to[- ]?dos?|things to do|next steps?|tasks|recommendations"
    r"|follow[- ]?ups?(?: actions| tasks| items| work)?|(?:corrective|preventa?t?ive|remedial) \w+|prevention",
    Section.CAUSE: r"(?:root )?causes?(?: analysis)?|trigger|fault|contributing factors|(?:five|5) whys|findings"
    r"|why (?:it|this|did it|did this) happen(?:ed)?|what went (?:wrong|poorly)",
    Section.FIX: r"resolution|remediation|mitigation|recovery|fix|solution"
    r"|how (?:we fixed it|it was (?:fixed|resolved))",
    Section.SUMMARY: r"summary|overview|tl;?dr|impact|duration|what happened|description",
    Section.CONTEXT: r"context(?: and problem statement)?|background|rationale|motivation|problem(?: statement)?"
    r"|decision drivers|reasons?|justification|why",
    Section.STATUS: r"status",
    Section.CONSEQUENCES: r"(?:positive |negative )?consequences|implications",
    Section.TIMELINE: r"(?:[\w-]+ )?timeline\b.*|chronology|sequence of events",
    Section.LESSONS: r"lessons(?: learn(?:ed|t))?|what went well|where we got lucky|conclusions?",
    Section.PEOPLE: r"attend\w+(?: by)?|in attendance|present|participants|apologies|regrets|absent|deciders",
    Section.OPTIONS: r"(?:considered |rejected )?(?:options|alternatives)(?: considered)?|option \w{1,2}(?:\W.*)?"
    r"|pros(?: and cons of .*)?|cons|(?:dis)?advantages",
    Section.EXAMPLE: r"(?:an |for |worked )?(?:examples?|samples?|template)(?:(?: \d+)?:.*| \d+)?"
    r"|examples? (?:of .*|\w+)",
    Section.GENERAL: r"agenda(?: items)?|discussions?|notes?|minutes|announcements|updates|topics|items|business|aob"
    r"|policy|purpose|scope|introduction|details|general|requirements|\w+ improvements",
}
_QUALIFIER = r"(?:the|key|main|new|old|open|other|any other|previous|review|meeting|incident|executive|customer|user) "
_PATTERN = re.compile(
    rf"[\W\d]*(?:{_QUALIFIER})?(?:{'|'.join(f'(?P<{section}>{names})' for section, names in _NAMES.items())})"
    r"(?: (?:and|&) \w+(?: \w+)?| \(.*\))?\W*",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def name_section(heading: str) -> Section | None:
    """None for a heading that names a subject."""
    found = _PATTERN.fullmatch(heading)
    return Section(str(found.lastgroup)) if found else None


def find_section(headings: Sequence[str]) -> Section | None:
    """The innermost part that the headings name. Whatever stands within an example is an example."""
    named = [section for section in map(name_section, headings) if section not in (None, Section.GENERAL)]
    if Section.EXAMPLE in named:
        return Section.EXAMPLE
    if Section.OPTIONS in named and named[-1] is not Section.DECISION:
        return Section.OPTIONS
    return named[-1] if named else None
