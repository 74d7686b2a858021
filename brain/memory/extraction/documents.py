"""Memories from documents, by rules alone.

A decision record gives its decision, and a short note gives all that it states plainly. A longer document may be a
rulebook or a filing, and is searchable as it stands: it gives only labelled lines, such as "Decision: ...", firm
decisions, and its few most specific rules.
"""

import re
from collections.abc import Iterator, Sequence

from brain.claims.patterns import phrases
from brain.memory.drafts import PLAIN_SCORE, MemoryDraft, MemoryType
from brain.memory.extraction.candidates import Candidate, candidates
from brain.memory.extraction.cues import LABELLED, reason_in
from brain.memory.extraction.domains import domain_of
from brain.memory.extraction.records import recorded_decisions
from connectors.base import Passage
from connectors.blocks import Block, Kind
from connectors.text.prose import Sentence, sentences

MAX_RULES = 3
SHORT_PASSAGES = 8

# Nearly every passage is passed over on these alone, which is what makes a thousand pages quick.
_HINTS = (
    *("decid", "decision", "agreed", "chose", "we will", "we'll", "must", "never", "cannot exceed", "not allowed"),
    *("todo", "to do:", "action", "task:", "[ ]", "not done", "not yet", "still need", "constraint:", "rule:"),
)
_DECIDED = phrases(r"(?:we|team|board|committee)(?:'ve| have| has)? (?:decided|agreed)")
_LIMIT = phrases(r"must (?:not|never)|must .*(?:\d+|within|before|at least|at most)|cannot exceed")
_SPECULATES = phrases(r"if|may|might|could|such|thereof|see")
_ROW_LABEL = re.compile(r"(?:decision|todo|to do|action item|open task): (?:\S+ ){2}", re.IGNORECASE)


def from_document(passages: Sequence[Passage], title: str) -> list[MemoryDraft]:
    recorded = [
        MemoryDraft(row.type, row.statement, row.cites, PLAIN_SCORE, domain_of(row.statement), because=row.because)
        for row in recorded_decisions(passages, title)
    ]
    cited = {index for draft in recorded for index in draft.cites}
    found = [candidate for candidate in _plain_statements(passages) if candidate.index not in cited]
    is_note = len(passages) <= SHORT_PASSAGES and not recorded
    stated = []
    for candidate in found if is_note else _sparingly(found):
        text = candidate.statement
        domain = domain_of(text, title)
        draft = MemoryDraft(candidate.type, text, (candidate.index,), PLAIN_SCORE, domain, because=reason_in(text))
        stated.append(draft)
    return sorted(recorded + stated, key=lambda draft: draft.cites[0])


def _plain_statements(passages: Sequence[Passage]) -> Iterator[Candidate]:
    seen = set()
    for index, passage in enumerate(passages):
        lowered = passage.text.lower()
        if passage.turn is None and any(hint in lowered for hint in _HINTS):
            for candidate in candidates(_sentences(index, passage), only_plain=True):
                if not candidate.leans and candidate.statement not in seen:
                    seen.add(candidate.statement)
                    yield candidate


def _sentences(index: int, passage: Passage) -> list[Sentence]:
    cells = (text for block in passage.blocks for text in _cell_texts(block))
    whole = list(sentences({index: "\n\n".join(block.text for block in passage.blocks if not block.cells)}))
    whole += [Sentence(cell, index) for cell in cells if _ROW_LABEL.match(cell) or _DECIDED.search(cell)]
    if "pages" in passage.locator:  # a page may begin or end in the middle of a sentence
        return [line for line in whole if LABELLED.match(line.text) or re.fullmatch(r"[A-Z].*[.!]", line.text)]
    return whole


def _cell_texts(block: Block) -> list[str]:
    """A name and its value, with no header above them, are one statement."""
    is_pair = len(block.cells) == 2 and block.kind is Kind.DATA_ROW and not any(cell.header for cell in block.cells)
    return [block.text] if is_pair else [cell.labelled for cell in block.cells]


def _sparingly(found: Sequence[Candidate]) -> list[Candidate]:
    firm = [candidate for candidate in found if not _SPECULATES.search(candidate.statement)]
    decisions = [candidate for candidate in firm if _DECIDED.search(candidate.statement)]
    constraints = [candidate for candidate in firm if candidate.type is MemoryType.CONSTRAINT]
    rules = [candidate for candidate in constraints if _LIMIT.search(candidate.statement)]
    kept = {*decisions, *sorted(rules, key=lambda candidate: -candidate.merit)[:MAX_RULES]}
    return [candidate for candidate in found if candidate in kept or LABELLED.match(candidate.statement)]
