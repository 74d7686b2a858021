"""Memories from documents. Structure says where to look and what a line is about, and a head judges the line.

1. Examples, templates and the options that a record weighed give nothing.
2. A labelled line, such as "Decision: ...", is always kept. So is whatever a short note states plainly.
3. A decision record always gives its decision, with its status and its reason, and a postmortem its root cause.
4. Other lines are kept on their scores, up to a limit for each type and date. Where few lines look like rules, the page
   is a guide or an article and no policy, so it gives only those that the head is sure of. A task needs an owner,
   a box or a section such as "Actions", and a page that tells of no event gives little but rules.
5. A long document may be a rulebook or a filing, and is searchable as it stands. Outside its decisions, actions and
   causes it gives only a few. So does a decision record, besides its decision and its actions.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import groupby

from brain.claims.injection import has_injection
from brain.memory.drafts import PLAIN_SCORE, STATEMENT_CHARS, MemoryDraft, MemoryType
from brain.memory.extraction.candidates import DANGLING, says_enough
from brain.memory.extraction.cues import LABELLED, cue_of, reason_in
from brain.memory.extraction.domains import domain_of
from brain.memory.extraction.line_scores import ASSIGNS, Heads, Scored, load_heads, read_genres, score_lines
from brain.memory.extraction.outline import Line, read_lines
from brain.memory.extraction.records import Record, draft_decision, find_records
from brain.memory.extraction.sections import Section, find_section
from brain.memory.extraction.sieve import THRESHOLD
from brain.memory.extraction.statements import trimmed
from brain.memory.extraction.subjects import list_subjects, word_line, word_under_label
from brain.text.words import stems
from connectors.base import Passage
from connectors.text.dates import find_date_in_name, find_heading_date
from connectors.text.relative_dates import anchor_dates

JOTTING_CHARS = 400
NOTE_LINES = 12
LONG_PASSAGES = 40
MOST_PER_TYPE = 12
MOST_RATIONED = 3
MOST_ROWS = 100
RULEBOOK_SHARE = 0.35
SURE = 0.88
REPEATED = 0.8

_TELLING = (Section.DECISION, Section.ACTIONS, Section.CAUSE)
_OF_AN_EVENT = (Section.PEOPLE, Section.CAUSE, Section.TIMELINE)
_ROW_TYPES = {Section.DECISION: MemoryType.DECISION, Section.ACTIONS: MemoryType.TASK}
_ILLUSTRATED_OR_STRUCK_OUT = re.compile(r"For (?:example|instance)\b|E\.g\.|~~")
_FIELD = re.compile(r"[a-z_]+:\s")
_TEMPLATE = re.compile(r"(?:\S+[ _-]){0,3}template", re.IGNORECASE)
# Nearly every passage of a long document is passed over on these alone, which is what makes a thousand pages quick.
_HINTS = ("decid", "decision", "agreed", "resolved:", "must", "todo", "to do:", "action:", "action item", "status:")


@dataclass(frozen=True)
class Document:
    """`written` is its date, if it states one."""

    passages: Sequence[Passage]
    title: str
    written: datetime | None = None

    @property
    def is_long(self) -> bool:
        return len(self.passages) > LONG_PASSAGES

    @property
    def is_note(self) -> bool:
        return (len(self.lines) <= NOTE_LINES or self.is_jotting) and not self.records and not self.is_long

    @cached_property
    def is_jotting(self) -> bool:
        """So few words show too little of what kind of document they are for the head to judge them."""
        return sum(len(line.text) for line in self.lines) < JOTTING_CHARS and not self.is_long

    @cached_property
    def is_standing(self) -> bool:
        """Whether it is a page such as a policy or a guide, and no account of a meeting, an incident or a decision."""
        is_account = any(line.day or line.section in _OF_AN_EVENT for line in self.lines)
        return not (self.written or self.records or is_account or self.is_jotting)

    @cached_property
    def first_entry_day(self) -> datetime | None:
        """The first day in a postmortem's timeline, which may be the only date that it has."""
        timeline = (passage for passage in self.passages if find_section(passage.path) is Section.TIMELINE)
        lines = (line for passage in timeline for line in [*passage.path, *passage.text.splitlines()])
        return next(filter(None, (find_date_in_name(line, months=False) for line in lines)), None)

    @cached_property
    def lines(self) -> list[Line]:
        if _TEMPLATE.fullmatch(self.title):
            return []
        chosen = (pair for pair in enumerate(self.passages) if not self.is_long or _is_worth_reading(pair[1]))
        return [line for line in read_lines(chosen) if self._is_stated(line)]

    @cached_property
    def records(self) -> list[Record]:
        return find_records(self.lines, self.title)

    @cached_property
    def record_of(self) -> dict[Line, Record]:
        return {line: record for record in self.records for line in record.lines}

    def is_front_matter(self, line: Line) -> bool:
        opening = self.passages[line.index]
        return opening.locator.get("lines", [0])[0] == 2 and not opening.path and bool(_FIELD.match(opening.text))

    def _is_stated(self, line: Line) -> bool:
        """A page, or a piece of one, may begin in the middle of a sentence."""
        is_cut = "pages" in self.passages[line.index].locator and not line.depth and line.text[0].islower()
        is_unmeant = line.section in (Section.EXAMPLE, Section.OPTIONS) or _ILLUSTRATED_OR_STRUCK_OUT.match(line.text)
        return not (is_cut or is_unmeant or has_injection(line.text))


def from_document(document: Document, threshold: float = THRESHOLD, heads: Heads | None = None) -> list[MemoryDraft]:
    every = score_lines(document.lines, document.title, heads or load_heads())
    scored = {found.line: found for found in every if not document.is_front_matter(found.line)}
    drafts = dict(filter(None, (draft_decision(record, scored) for record in document.records)))
    certain = {found.line: found for found in _find_certain_lines(document) if found.line not in drafts}
    taken = certain.keys() | drafts.keys()
    judged = [found for line, found in scored.items() if line not in taken and _can_be_judged(line, document)]
    for found in [*certain.values(), *_limit_lines(_select_worthy(document, judged, threshold), document)]:
        if draft := _draft_line(document, found, is_certain=found.line in certain):
            drafts[found.line] = draft
    retold = {line.previous for line, draft in drafts.items() if line.previous in draft.statement}
    kept = [line for line in scored if line in drafts and (line in taken or line.text not in retold)]
    return [_date_draft(document, line, drafts[line]) for line in kept if drafts[line].score >= threshold]


def _is_worth_reading(passage: Passage) -> bool:
    lowered = passage.text.lower()
    is_headed = find_section(passage.path) in (*_TELLING, Section.STATUS, Section.CONTEXT) or find_heading_date(
        passage.path
    )
    return bool(is_headed) or any(hint in lowered for hint in _HINTS)


def _find_certain_lines(document: Document) -> Iterator[Scored]:
    """What needs no head: a labelled line or cell, a short note's plain statements, and the opening of a root cause."""
    rows = 0
    for line in document.lines:
        if kind := _read_plain_type(line, is_note=document.is_note):
            rows += line.is_row
            if rows <= MOST_ROWS or not line.is_row:
                yield Scored(line, PLAIN_SCORE, kind)
    causes = (line for line in document.lines if line.is_under_cause and _is_statement(line) and not line.is_label)
    for _, section in groupby(causes, key=lambda line: line.headings):
        yield Scored(next(section), PLAIN_SCORE, MemoryType.INCIDENT)


def _read_plain_type(line: Line, *, is_note: bool) -> MemoryType | None:
    text = trimmed(line.text)
    if line.is_row and (section := find_section([text.partition(": ")[0]])) in _ROW_TYPES:
        return _ROW_TYPES[section]
    if is_note and line.is_ticked is False:
        return MemoryType.TASK
    if not (is_note or LABELLED.match(text)) or text.endswith(":") or DANGLING.match(text):
        return None
    cue = cue_of(text)
    return cue.type if cue and cue.is_plain and says_enough(text, cue) else None


def _is_statement(line: Line) -> bool:
    return not line.text.endswith((":", "?")) and not line.text.startswith("Let's ")


def _can_be_judged(line: Line, document: Document) -> bool:
    if not _is_statement(line) or (line in document.record_of and line.section is Section.CONTEXT):
        return False
    if document.is_jotting:
        return line.section in (*_TELLING, Section.SUMMARY) and line not in document.record_of
    if document.is_long and not (line.day or line.section in _TELLING):
        return bool((cue := cue_of(line.text)) and cue.is_plain)
    return True


def _select_worthy(document: Document, judged: Sequence[Scored], threshold: float) -> list[Scored]:
    worthy = [found for found in judged if found.score >= threshold and _is_in_its_place(found, document)]
    if len(worthy) < RULEBOOK_SHARE * len(judged) and "policy" in read_genres(document.lines, document.title):
        return [found for found in worthy if found.score >= SURE or found.line.section in _TELLING]
    return worthy


def _is_in_its_place(found: Scored, document: Document) -> bool:
    """An instruction that is nobody's task is advice or boilerplate, and a standing page tells of no event."""
    line, cue = found.line, cue_of(found.line.text)
    if found.type is MemoryType.CONSTRAINT or (cue and cue.type is found.type is MemoryType.DECISION and cue.is_plain):
        return True
    if found.type is not MemoryType.TASK:
        return not document.is_standing
    is_listed = line.section is not None and not document.is_standing
    return is_listed or line.is_ticked is not None or bool(ASSIGNS.search(line.text))


def _limit_lines(worthy: Sequence[Scored], document: Document) -> Iterator[Scored]:
    """The best of each type and date, without those that repeat a better one or are in its list."""
    groups = defaultdict[object, list[Line]](list)
    for found in sorted(worthy, key=lambda found: -found.score):
        line = found.line
        is_detail = line in document.record_of and line.section is not Section.ACTIONS
        is_rationed = is_detail or (document.is_long and line.section not in _TELLING)
        kept = groups[line.day, None if is_rationed else found.type]
        has_room = len(kept) < (MOST_RATIONED if is_rationed else MOST_PER_TYPE)
        if has_room and not any(_repeats(line, other) or _repeats(other, line) for other in kept):
            kept.append(line)
            yield found


def _repeats(line: Line, other: Line) -> bool:
    if line.leads and other.text.startswith(line.leads[-1]) and line.text.rstrip(".") in other.text:
        return True
    ours, theirs = (_list_terms(" ".join([*one.leads[-1:], one.text])) for one in (line, other))
    return len(ours & theirs) >= REPEATED * len(ours | theirs)


def _list_terms(text: str) -> set[str]:
    return stems(text) | set(re.findall(r"\d+", text))


def _draft_line(document: Document, found: Scored, *, is_certain: bool) -> MemoryDraft | None:
    line, kind = replace(found.line, text=trimmed(found.line.text)), found.type
    if kind is MemoryType.TASK and line.is_ticked is False:
        line = replace(line, text=f"To do: {line.text}")
    elif kind is MemoryType.TASK and line.is_ticked and line.section is Section.ACTIONS:
        line, kind = replace(line, text=f"Done: {line.text}"), MemoryType.OUTCOME
    is_bare = is_certain and document.is_jotting and not (line.is_row or line.leads or line.is_under_cause)
    if record := document.record_of.get(found.line):
        text = None if record.is_turned_down else word_under_label(line, record.label)
    else:
        subjects = [] if is_bare else list_subjects(line, document.title, keep_dates=kind is MemoryType.INCIDENT)
        text = word_line(line, subjects)
    if text is None:
        return None
    cites = tuple(dict.fromkeys((line.index, *(record.status_at if record else ()))))
    return MemoryDraft(kind, text, cites, found.score, domain_of(text, document.title), because=reason_in(text))


def _date_draft(document: Document, line: Line, draft: MemoryDraft) -> MemoryDraft:
    """It dates from the day in its heading, or from a past day on which it happened. A rule's "today" is any day."""
    day = find_heading_date(tuple(heading for heading in line.headings if heading != document.title))
    said = day or document.written
    day = day if said else document.first_entry_day
    is_event = draft.type is MemoryType.INCIDENT or line.text.startswith("On ")
    happened = find_date_in_name(line.text, months=False) if is_event else None
    draft = replace(draft, time=happened if happened and happened <= (said or happened) else day)
    if said is None or draft.type is MemoryType.CONSTRAINT:
        return draft
    return replace(draft, statement=anchor_dates(draft.statement, said.date(), limit=STATEMENT_CHARS))
