"""Decision records: a section named Decision, beside a Status or a Context. One file may hold several."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from brain.claims.patterns import phrases
from brain.episodes.titles import shorten
from brain.memory.drafts import PLAIN_SCORE, STATEMENT_CHARS, MemoryDraft, MemoryType
from brain.memory.extraction.candidates import DANGLING
from brain.memory.extraction.cues import cue_of, reason_in
from brain.memory.extraction.domains import domain_of
from brain.memory.extraction.line_scores import Scored
from brain.memory.extraction.outline import Line
from brain.memory.extraction.sections import Section, name_section
from brain.memory.extraction.subjects import word_under_label

FIRM = 0.75

_STATUSES = r"(?:partly |partially )?superseded|accepted|approved|proposed|pending|draft|rejected|deprecated|withdrawn"
_STATUS = re.compile(rf"(?:{_STATUSES})(?: by [^.;]{{1,60}})?", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:ADR\W{0,2})?\d+\W+", re.IGNORECASE)
_NEED = phrases(r"we (?:need|want)(?! to decide)|because|problems?|in order to")
_DECIDING = (Section.DECISION, Section.PROPOSAL)


@dataclass(frozen=True, slots=True)
class Record:
    """`need` is the sentence of its context that says why something had to be decided."""

    subject: str
    status: str
    status_at: tuple[int, ...]
    lines: list[Line]
    decisions: list[Line]
    need: Line | None

    @property
    def label(self) -> str:
        return f"{self.subject} ({self.status})" if self.status else self.subject

    @property
    def is_turned_down(self) -> bool:
        return self.status.startswith(("rejected", "withdrawn"))


def find_records(lines: Sequence[Line], title: str) -> list[Record]:
    by_subject = defaultdict(list)
    for line in lines:
        parts = (depth for depth, heading in enumerate(line.headings) if name_section(heading))
        by_subject[line.headings[: next(parts, None)]].append(line)
    records = []
    for headings, own in by_subject.items():
        decisions = [line for line in own if line.section in _DECIDING and _is_headed(line) and not line.is_label]
        context = [line for line in own if line.section is Section.CONTEXT]
        status, status_at = _read_status([*own, *by_subject.get((), [])]) if decisions else ("", ())
        if decisions and (status or context or any(line.section is Section.STATUS for line in own)):
            subject = shorten(_NUMBERING.sub("", headings[-1] if headings else title), 70)
            needs = (line for line in context if _NEED.search(line.text) and not DANGLING.match(line.text))
            records.append(Record(subject, status, status_at, own, decisions, next(needs, None)))
    return records


def draft_decision(record: Record, scored: Mapping[Line, Scored]) -> tuple[Line, MemoryDraft] | None:
    """The best sentence of the Decision section. Of several that are firmly worth keeping, the first."""

    def weakness(line: Line) -> tuple[bool, float]:
        cue = cue_of(line.text)
        return not (cue and cue.type is MemoryType.DECISION), -min(scored[line].score, FIRM)

    for line in sorted(record.decisions, key=weakness):
        if not (text := word_under_label(line, record.label)):
            continue
        because, cites = reason_in(text), [line.index, *record.status_at]
        if record.need and not because:
            need = record.need.text.rstrip(".")
            if len(longer := f"{text.removesuffix('.')}; context: {need}.") <= STATEMENT_CHARS:
                text, because, cites = longer, need, [*cites, record.need.index]
        kind = MemoryType.FACT if record.is_turned_down else MemoryType.DECISION
        return line, MemoryDraft(kind, text, tuple(dict.fromkeys(cites)), PLAIN_SCORE, domain_of(text), because=because)
    return None


def status_in(statement: str) -> str:
    """The status that a record's statement carries, such as "superseded", or else nothing."""
    found = re.search(rf" \(({_STATUSES})\b[^:]*\): ", statement)
    return found[1] if found else ""


def _is_headed(line: Line) -> bool:
    return any(name_section(heading) in _DECIDING for heading in line.headings)


def _read_status(lines: Sequence[Line]) -> tuple[str, tuple[int, ...]]:
    """Some templates state the status on a line under the title, or in the front matter."""
    for line in lines:
        stated = line.text if line.section is Section.STATUS else line.text.lower().partition("status: ")[2]
        if found := _STATUS.search(stated):
            return found[0][0].lower() + found[0][1:], (line.index,)
    return "", ()
