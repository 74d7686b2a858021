"""Whether two statements say the same, conflict, or can both stand. The answer does not depend on their order.

Two small heads weigh a `Comparison`, and `benchmarks/sameness` trains them. A wrong merge hides a fact, so merging also
has conditions that no score can outweigh: equal values, no rival names, the same roles, and entailment, both ways if in
doubt. The entailer says yes too readily to sentences that are built alike, so there the words that differ must also be
synonyms by themselves.
"""

from enum import StrEnum
from functools import lru_cache
from pathlib import Path

import numpy as np

from brain.claims.comparison import Comparison
from brain.claims.parsing import extract_claim_pair, parse_sentence
from brain.claims.roles import are_roles_swapped
from brain.inference.head import ENCODER, Example, load_head


class Relation(StrEnum):
    NEW = "new"
    SAME = "same"
    CONFLICT = "conflict"


VERSION = 2  # raise it when fewer statements merge, and stored merges are judged again
HEADS = {relation: Path(__file__).with_name(f"{relation}.json") for relation in (Relation.SAME, Relation.CONFLICT)}
THRESHOLDS = {Relation.SAME: 0.45, Relation.CONFLICT: 0.35}
WARY_COVERAGE = 0.5
WARY_CHANCE = 0.7
CERTAIN = 0.9
LIKELY = 0.8
SYNONYMOUS = 0.9


def relate(one: str, other: str, *, wary: bool = False) -> Relation:
    """Be `wary` of sentences taken from a source: they are looser than proposals, and there are many more pairs."""
    return _relate(*extract_claim_pair(one, other), wary)


def compare_statements(one: str, other: str) -> Comparison:
    return Comparison(*map(parse_sentence, extract_claim_pair(one, other)))


def may_merge(pair: Comparison) -> bool:
    if pair.clashes or pair.names_differ or pair.has_opposites or pair.is_transposed:
        return False
    if are_roles_swapped(pair.one.text, pair.other.text):
        return False
    entails, contradicts, _ = zip(*pair.entailment, strict=True)
    if pair.swaps:
        return bool(min(entails) > CERTAIN and pair.spare_similarity >= SYNONYMOUS)
    if pair.is_substitution:
        return bool(min(entails) > LIKELY)
    fewer, more = pair.spare_words
    says_more = more - fewer > 1 or fewer == 0 < more
    is_suspect = pair.has_spare_value or pair.has_spare_name or pair.signs_differ or says_more
    if pair.features["no_overlap"]:  # an equal value alone makes the entailer lean towards yes
        return bool(min(entails) > WARY_CHANCE)
    entailment = min(entails) if is_suspect else max(entails)
    return bool(entailment > 0.5 and max(contradicts) < 0.5)


def decide_relation(pair: Comparison, chances: dict[Relation, float]) -> Relation:
    if chances[Relation.SAME] >= THRESHOLDS[Relation.SAME] and may_merge(pair):
        return Relation.SAME
    return Relation.CONFLICT if chances[Relation.CONFLICT] >= THRESHOLDS[Relation.CONFLICT] else Relation.NEW


@lru_cache(maxsize=20_000)
def _relate(one: str, other: str, wary: bool) -> Relation:
    if one == other:
        return Relation.SAME
    pair = Comparison(parse_sentence(one), parse_sentence(other))
    if wary and pair.coverage < WARY_COVERAGE:
        return Relation.NEW
    example = Example(np.zeros(0, np.float32), pair.features)
    chances = {relation: load_head(path, encoder=ENCODER).probability(example) for relation, path in HEADS.items()}
    relation = decide_relation(pair, chances)
    return Relation.NEW if wary and not _is_clear_cut(pair, relation, chances) else relation


def _is_clear_cut(pair: Comparison, relation: Relation, chances: dict[Relation, float]) -> bool:
    """Talk that differs in wording alone is seldom a dispute, and talk that adds anything is not a repeat."""
    if relation == Relation.SAME:
        is_anchored = bool(pair.one.values) and not pair.has_spare_value and pair.spare_words[1] <= 2
        weaker, stronger = sorted(judgement.entailment for judgement in pair.entailment)
        return weaker >= WARY_CHANCE or (is_anchored and stronger > CERTAIN)
    is_concrete = pair.clashes or pair.signs_differ or pair.names_differ or pair.features["rival"]
    return bool(is_concrete) and chances[Relation.CONFLICT] >= WARY_CHANCE
