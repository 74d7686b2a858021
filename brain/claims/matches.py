"""How one statement lines up with a claim: in its words, in its typed values, and to the entailment model."""

import re
from dataclasses import dataclass
from functools import cached_property

from brain import inference
from brain.claims.comparison import Comparison
from brain.claims.parsing import ParsedSentence, extract_claim, parse_sentence
from brain.claims.relations import compare_statements
from brain.claims.roles import is_cause_reversed
from brain.claims.statements import Statement
from brain.text.terms import terms_of
from connectors.text.figures import QUALIFIERS, find_figures
from connectors.text.quantities import Kind, Quantity

SPECIFIC = 7
ROUNDED = (Kind.NUMBER, Kind.MONEY, Kind.PERCENT, Kind.SIZE)

_READERS = re.compile(r"\b(?:staff|employees|workers|people|users)\b", re.IGNORECASE)
_OPENING_PRONOUN = re.compile(r"(?:It|Its|They|Their|This|These|That|Those|He|She)\b")


@dataclass(frozen=True)
class Match:
    claim: str
    statement: Statement

    @cached_property
    def premise(self) -> str:
        """Without its topic, "They cannot create rooms" is about nobody."""
        before = self.statement.before if _OPENING_PRONOUN.match(self.statement.text) else ""
        topic = self.statement.topic and f"{self.statement.topic}:"
        return " ".join(filter(None, [topic, before, self.statement.text]))

    @cached_property
    def in_context(self) -> "inference.Judgement":
        return inference.entailer().judge(self._address_readers(self.premise), self.claim)

    @cached_property
    def alone(self) -> "inference.Judgement":
        return inference.entailer().judge(self.statement.text, self.claim)

    @cached_property
    def pair(self) -> Comparison:
        return compare_statements(self.claim, self.statement.text)

    @cached_property
    def coverage(self) -> float:
        """The share of the claim's words, values aside, that the statement or its context has."""
        return self._measure_coverage(self.premise)

    @cached_property
    def own_coverage(self) -> float:
        return self._measure_coverage(self.statement.text)

    @property
    def has_names(self) -> bool:
        """An acronym is most often the company's own name, which its documents leave unsaid."""
        names = [name for name in self._ours.names if name.upper() not in self.claim or not name.isalpha()]
        known = terms_of(f"{self.statement.before} {self.premise}").keys()
        return all(terms_of(name).keys() & known for name in names if terms_of(name))

    @property
    def has_subject(self) -> bool:
        return self._ours.subject <= set(parse_sentence(self._address_readers(self.premise)).stems)

    @cached_property
    def unstated(self) -> list[Quantity]:
        """The claim's values that the statement does not give."""
        given = [*self._theirs.values, *parse_sentence(self.statement.topic).values]
        return [value for value in self._ours.values if not any(self._is_met(value, other) for other in given)]

    @property
    def has_figures(self) -> bool:
        """Even if it reads as other values, as "4-6 weeks" does beside "four to six weeks"."""
        ours, theirs = ({abs(figure.amount) for figure in find_figures(text)} for text in (self.claim, self.premise))
        return bool(ours) and ours <= theirs and all(value.kind == Kind.NUMBER for value in self.unstated)

    @property
    def clashes(self) -> bool:
        """Another currency, or working days for days, may come to the same."""
        return any(
            ours in self.unstated and (ours.unit == theirs.unit or ours.kind in (Kind.VERSION, Kind.PERIOD))
            for ours, theirs in Comparison(self._ours, self._theirs).clashes
        )

    @property
    def signs_differ(self) -> bool:
        return Comparison(self._ours, self._theirs).signs_differ

    @property
    def restates(self) -> bool:
        """The claim's words in their order, with its values and no others: "120 minutes" for "two hours"."""
        words = iter(self._theirs.words)
        has_values = 0 < len(self._ours.values) == len(self._theirs.values) and not self.unstated
        in_order = all(word in words for word in self._ours.words if not re.fullmatch(QUALIFIERS, word))
        adds_little = len(self._theirs.words) <= len(self._ours.words) + 1
        return has_values and in_order and adds_little and not self.signs_differ

    @property
    def denies(self) -> bool:
        """The claim's own words and values, with the other sign."""
        ours, theirs = self._ours, parse_sentence(self.statement.text)
        return self.signs_differ and (set(ours.words), ours.values) == (set(theirs.words), theirs.values)

    @property
    def is_reversed(self) -> bool:
        """The model misses which of two things is the cause, and which does something to the other."""
        is_reversed = is_cause_reversed(self.claim, self.statement.text)
        return self.pair.is_transposed if is_reversed is None else is_reversed

    @property
    def has_values(self) -> bool:
        return bool(self._ours.values)

    @property
    def is_specific(self) -> bool:
        """So much is said that only one thing can be meant."""
        return len(self._ours.words) >= SPECIFIC

    @property
    def _ours(self) -> ParsedSentence:
        return parse_sentence(self.claim)

    @property
    def _theirs(self) -> ParsedSentence:
        """A reason has a sign and values of its own, so it is left out unless the claim is about it."""
        main = extract_claim(self.statement.text)
        return parse_sentence(main if self._measure_coverage(main) == self.own_coverage else self.statement.text)

    def _address_readers(self, text: str) -> str:
        """A policy says "you" where a claim about it says "staff"."""
        if not (readers := _READERS.search(self.claim)):
            return text
        return re.sub(r"\b[Yy]our\b", "their", re.sub(r"\b[Yy]ou\b(?!')", readers[0].lower(), text))

    def _measure_coverage(self, text: str) -> float:
        wanted = terms_of(" ".join(word for word in self._ours.words if not re.fullmatch(QUALIFIERS, word))).keys()
        return len(wanted & terms_of(text).keys()) / max(len(wanted), 1)

    def _is_met(self, ours: Quantity, theirs: Quantity) -> bool:
        """By the same value, a more exact one, or one inside the claim's bound."""
        if ours.fits(theirs):
            return all(a is None or b is not None for a, b in zip(ours.parts, theirs.parts, strict=True))
        figures, (claimed, *_), (stated, *_) = find_figures(self.claim), ours.parts, theirs.parts
        if (ours.kind, ours.unit, len(figures)) != (theirs.kind, theirs.unit, 1) or not claimed or stated is None:
            return False
        is_loose = ours.kind in ROUNDED or (ours.kind == Kind.DURATION and figures[0].is_qualified)
        is_exact = not any(figure.is_qualified for figure in find_figures(self.statement.text))
        return is_loose and is_exact and figures[0].allows(stated * figures[0].amount / claimed)
