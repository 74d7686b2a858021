"""Everything that can be said of how two claims differ.

Entailment alone takes "EU data is in Frankfurt" against "US data is in Virginia" for a contradiction. What tells them
apart is how many things differ, and where: one value for one subject is a conflict, and another subject is not.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from brain import inference
from brain.claims.parsing import ParsedSentence, find_clashes, find_unmatched_values, split_words
from brain.claims.patterns import phrases
from brain.claims.roles import is_transposed
from brain.claims.vectors import embed_statement
from connectors.text.quantities import Quantity

_CHANGE = phrases(
    r"now|no longer|any ?more|instead|again|rather than|moved|switch\w+|migrated|replaced (?:its|our|the|by|with)"
    r"|rewritten|transferred|handed|taken over|took over|passed to|rescheduled|postponed|dropped|stopped|lifted"
    r"|shut down|discontinued|changed to|raised to|lowered to|reduced to|increased to|(?:has|have) been \w+ed"
)
_ONE_SUBJECT = phrases(r"owns|manages|maintains|leads|is (?:our|the)|is responsible|has the final")
_ONE_OBJECT = phrases(
    r"(?:owned|managed|handled|maintained|led|run|governed) by|reports? to|runs? on|hosted|written in|headquarter\w*"
    r"|(?:our|default|primary) \w+(?: \w+)? is|(?:lives?|based|stored|tracked|held) in|will be"
)
_OPPOSITES = [
    (phrases(one), phrases(other))
    for one, other in (
        ("over|above|more than|greater than|longer than", "under|below|less than|fewer than|shorter than"),
        ("at least|minimum", "at most|maximum|up to"),
        ("on by default|enabled", "off by default|disabled"),
        ("before|prior to", "after"),
        ("starts?|begins?|opens?", "ends?|closes?|expires?"),
    )
]


@dataclass(frozen=True)
class Comparison:
    one: ParsedSentence
    other: ParsedSentence

    @cached_property
    def clashes(self) -> list[tuple[Quantity, Quantity]]:
        return find_clashes(self.one, self.other)

    @property
    def has_spare_value(self) -> bool:
        return any(find_unmatched_values(a, b) for a, b in self._both_ways)

    @property
    def signs_differ(self) -> bool:
        return self.one.negated != self.other.negated

    @property
    def names_differ(self) -> bool:
        return all(a.names_missing_from(b) for a, b in self._both_ways)

    @property
    def has_spare_name(self) -> bool:
        return any(a.names_missing_from(b) for a, b in self._both_ways)

    @property
    def has_opposites(self) -> bool:
        def polarity(sentence: ParsedSentence, poles: tuple[re.Pattern[str], re.Pattern[str]]) -> int:
            return bool(poles[0].search(sentence.text)) - bool(poles[1].search(sentence.text))

        return any(polarity(self.one, poles) * polarity(self.other, poles) < 0 for poles in _OPPOSITES)

    @cached_property
    def is_transposed(self) -> bool:
        return is_transposed(self.one.text, self.other.text)

    @property
    def spare_words(self) -> list[int]:
        """How many words each side has that the other lacks, fewer first."""
        return sorted(len(set(a.stems) - set(b.stems)) for a, b in self._both_ways)

    @cached_property
    def swaps(self) -> int:
        """In sentences that are built alike, the number of places where one has other words."""
        matcher = SequenceMatcher(None, split_words(self.one.masked), split_words(self.other.masked), False)
        is_parallel = matcher.ratio() >= 0.55 and self.spare_words[0] > 0
        return sum(edit[0] == "replace" for edit in matcher.get_opcodes()) if is_parallel else 0

    @property
    def is_substitution(self) -> bool:
        """Whether one thing has been put in the place of another, and the rest left as it was."""
        return self.swaps > 0 or self.spare_words == [1, 1]

    @cached_property
    def spare_similarity(self) -> float:
        """How alike the words that differ are by themselves. In a sentence, all that is shared would drown them."""
        one, other = (" ".join(a.words_missing_from(b)) for a, b in self._both_ways)
        return float(embed_statement(one) @ embed_statement(other)) if one and other else 1

    @property
    def overlap(self) -> float:
        """The share of the shorter side's words that the other has too."""
        one, other = set(self.one.stems), set(self.other.stems)
        return len(one & other) / max(1, min(len(one), len(other)))

    @property
    def coverage(self) -> float:
        """The share of the longer side's words and kinds of value that the other has too."""
        one, other = (
            {*sentence.stems, *(value.kind for value in sentence.values)} for sentence in (self.one, self.other)
        )
        return len(one & other) / max(1, len(one), len(other))

    @cached_property
    def entailment(self) -> "list[inference.Judgement]":
        """Each way. The model cannot count, so values are made equal first, and it judges only what they are of."""
        model = inference.entailer()
        return [model.judge(self._model_input(a), self._model_input(b)) for a, b in self._both_ways]

    @cached_property
    def features(self) -> dict[str, float]:
        """Each is also given under the kind of difference, since a new name means one thing beside a new amount."""
        kind = "value" if self.clashes else "sign" if self.signs_differ else "wording"
        found = self._meaning_features() | self._wording_features()
        return {kind: 1} | found | {f"{kind}:{name}": value for name, value in found.items()}

    @property
    def _both_ways(self) -> list[tuple[ParsedSentence, ParsedSentence]]:
        return [(self.one, self.other), (self.other, self.one)]

    def _model_input(self, sentence: ParsedSentence) -> str:
        return sentence.text if self.has_spare_value and not self.clashes else sentence.masked

    def _meaning_features(self) -> dict[str, float]:
        entails, contradicts, _ = (sorted(chances) for chances in zip(*self.entailment, strict=True))
        return {
            "similarity": 20
            * (
                float(embed_statement(self._model_input(self.one)) @ embed_statement(self._model_input(self.other)))
                - 0.92
            ),
            "substitute_similarity": 20 * (self.spare_similarity - 0.9) if self.is_substitution else 0,
            "entails_both_ways": entails[0],
            "entails_one_way": entails[1],
            "contradicts_both_ways": contradicts[0],
            "contradicts_one_way": contradicts[1],
        }

    def _wording_features(self) -> dict[str, float]:
        fewer, more = self.spare_words
        new_subject = self.swaps > 0 and all(a.subject - set(b.stems) for a, b in self._both_ways)
        # A thing has one owner or one home, but an owner may have many things, and so may a home.
        rival = self.swaps == 1 and self._count_cue(_ONE_SUBJECT if new_subject else _ONE_OBJECT) == 2
        differences = self.swaps + len({value.kind for value, _ in self.clashes}) + self.signs_differ
        return {
            "overlap": self.overlap,
            "no_overlap": self.overlap == 0,
            "same_words": more == 0,
            "adds_words": fewer == 0 and more > 0,
            "longer_by": min(more - fewer, 4) / 4,
            "rival": rival and differences == 1,
            "subject_swap": new_subject and not rival,
            "object_swap": self.swaps > 0 and not new_subject and not rival,
            "two_differences": differences > 1,
            "subject_kept": any(a.subject and a.subject <= set(b.stems) for a, b in self._both_ways),
            "names_differ": self.names_differ,
            "subject_names_differ": not rival
            and all(a.subject & a.name_stems - set(b.stems) for a, b in self._both_ways),
            "spare_value": self.has_spare_value and not self.clashes,
            "opposites": self.has_opposites,
            "change": self._count_cue(_CHANGE) == 1,
        }

    def _count_cue(self, cue: re.Pattern[str]) -> int:
        return sum(bool(cue.search(sentence.text)) for sentence in (self.one, self.other))
