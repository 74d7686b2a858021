"""Decision records: sections named Decision, beside a Status or a Context.

A record gives one statement, "Subject (status): decision; reason". The reason is the decision's own, or else the
sentence of the context that says what was needed.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from brain.claims.patterns import phrases
from brain.episodes.titles import shorten
from brain.memory.drafts import STATEMENT_CHARS, MemoryType
from brain.memory.extraction.candidates import DANGLING, whole_thoughts
from brain.memory.extraction.cues import REASON, reason_in
from brain.memory.extraction.statements import fitted, with_items
from connectors.base import Passage
from connectors.text.prose import Sentence, sentences

_SECTION = re.compile(
    r"(?:[\d.]+ )?(?:(?P<decision>decision(?: outcome)?|proposal)|(?P<status>status)"
    r"|(?P<context>context(?: and problem statement)?|rationale)):?",
    re.IGNORECASE,
)
_STATUSES = r"(?:partly |partially )?superseded|accepted|approved|proposed|pending|draft|rejected|deprecated|withdrawn"
_STATUS = re.compile(rf"(?:{_STATUSES})(?: by [^.;]{{1,60}})?", re.IGNORECASE)
_STATUS_FIELD = re.compile(r"^\W{0,6}status\W{1,6}(.+)", re.IGNORECASE | re.MULTILINE)
_NUMBERING = re.compile(r"^(?:ADR\W{0,2})?\d+\W+", re.IGNORECASE)
_DECIDES = phrases(r"decided|chosen?|we(?: will|'ll| are (?:going to|using)| shall)(?! need| not)")
_ASIDE = phrases(
    r"^for (?:instance|example)|^e\.?g|(?:in|of|defer) this|decided against|we discussed|as (?:an )?examples?"
)
_BENEFIT = re.compile(
    r"This (?:will |should |would )?(?:allow|give|mean|remove|reduce|make|let|enable|avoid|save|keep)"
)
_NEED = phrases(r"we (?:need|want)(?! to decide)|because|problems?|in order to")


@dataclass(frozen=True, slots=True)
class Recorded:
    type: MemoryType
    statement: str
    cites: tuple[int, ...]
    because: str | None


@dataclass
class _Record:
    sections: dict[str, dict[int, str]] = field(default_factory=dict)

    def read(self, section: str) -> list[Sentence]:
        return list(whole_thoughts(list(sentences(self.sections.get(section, {})))))


def recorded_decisions(passages: Sequence[Passage], title: str) -> Iterator[Recorded]:
    records: dict[tuple[str, ...], _Record] = {}
    for index, passage in enumerate(passages):
        for depth, name in enumerate(passage.path):
            if found := _SECTION.fullmatch(name):
                record = records.setdefault(passage.path[:depth], _Record())
                record.sections.setdefault(str(found.lastgroup), {})[index] = passage.text
                break
    for path, record in records.items():
        if "status" not in record.sections:
            record.sections |= _status_field(passages, path)
        if len(record.sections) > 1 and (recorded := _recorded(record, path[-1] if path else title)):
            yield recorded


def status_in(statement: str) -> str:
    """The status that a record's statement carries, such as "superseded", or else nothing."""
    found = re.search(rf" \(({_STATUSES})\b[^:]*\): ", statement)
    return found[1] if found else ""


def _status_field(passages: Sequence[Passage], path: tuple[str, ...]) -> dict[str, dict[int, str]]:
    """Some templates state the status on a line under the title, or in the front matter."""
    for index, passage in enumerate(passages):
        if passage.path in {path, ()} and (found := _STATUS_FIELD.search(passage.text)):
            return {"status": {index: found[1]}}
    return {}


def _recorded(record: _Record, subject: str) -> Recorded | None:
    matches = ((_STATUS.search(sentence.text), sentence.index) for sentence in record.read("status"))
    status, status_at = next(((match[0], (index,)) for match, index in matches if match), ("", ()))
    opening = shorten(_NUMBERING.sub("", subject), 70) + (f" ({status[0].lower()}{status[1:]})" if status else "")
    said = record.read("decision")
    for decision in sorted(_with_lists_joined(said), key=_weakness):
        following = [sentence for before, sentence in pairwise(said) if before == decision]
        if body := fitted(decision.text.rstrip("."), STATEMENT_CHARS - len(opening) - 2):
            text, because, reason_at = _with_reason(f"{opening}: {body}", following, record.read("context"))
            kind = MemoryType.FACT if status.lower().startswith(("rejected", "withdrawn")) else MemoryType.DECISION
            cites = tuple(dict.fromkeys((decision.index, *status_at, *reason_at)))
            return Recorded(kind, text if text.endswith("…") else f"{text}.", cites, because)
    return None


def _with_lists_joined(said: Sequence[Sentence]) -> Iterator[Sentence]:
    for is_item, run in groupby(said, key=lambda sentence: sentence.is_item):
        first, *rest = run
        if is_item and rest:
            yield replace(first, text=with_items("", [sentence.text for sentence in (first, *rest)]).strip())
        else:
            yield from (first, *rest)


def _weakness(sentence: Sentence) -> tuple[bool, bool]:
    """Among equals the earliest sentence wins."""
    is_aside = bool(DANGLING.match(sentence.text) or _ASIDE.search(sentence.text)) or sentence.text.count(" ") < 3
    return is_aside, not _DECIDES.search(sentence.text)


def _with_reason(
    text: str, following: Sequence[Sentence], context: Sequence[Sentence]
) -> tuple[str, str | None, tuple[int, ...]]:
    if REASON.search(text):
        return text, reason_in(text), ()
    reasons = [("; t", sentence.text[1:], sentence) for sentence in following if _BENEFIT.match(sentence.text)]
    needs = [sentence for sentence in context if _NEED.search(sentence.text)]
    reasons += [("; context: ", need.text, need) for need in needs if not DANGLING.match(need.text)]
    for joint, words, reason in reasons:
        if len(longer := text + joint + words.rstrip(".")) < STATEMENT_CHARS:
            return longer, reason.text.rstrip("."), (reason.index,)
    return text, None, ()
