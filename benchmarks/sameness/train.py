"""Train the heads that tell a restatement from a conflict, and print their cross-validated figures.

    python -m benchmarks.sameness.train [--errors] [PAIRS.jsonl ...]

`pairs.jsonl` is invented and model-labelled. Other files are only measured, and never trained on.
"""

import json
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.regression import fit_head
from brain.claims.comparison import Comparison
from brain.claims.relations import HEADS, Relation, compare_statements, decide_relation
from brain.claims.vectors import embed_statement
from brain.inference.head import Example, Head

FOLDS = 10
PENALTY = 0.5
ANOTHER_MATTER = 0.9


@dataclass(frozen=True)
class Pair:
    earlier: str
    comparison: Comparison
    truth: Relation


def load(path: Path) -> list[Pair]:
    rows = map(json.loads, path.read_text().splitlines())
    return [
        Pair(
            row["earlier"],
            compare_statements(row["earlier"], row["later"]),
            Relation(row["relation"].replace("compatible", "new")),
        )
        for row in rows
    ]


def pair_unrelated(pairs: Sequence[Pair]) -> list[Pair]:
    """Each restated fact beside the nearest one on another matter, as they would meet in a real space."""
    facts = [pair for pair in pairs if pair.truth == Relation.SAME]

    def nearest(pair: Pair) -> str:
        others = (other.comparison.other.text for other in facts if other is not pair)
        similarities = {text: float(embed_statement(text) @ embed_statement(pair.earlier)) for text in others}
        return max((text for text in similarities if similarities[text] < ANOTHER_MATTER), key=similarities.__getitem__)

    return [Pair(pair.earlier, compare_statements(pair.earlier, nearest(pair)), Relation.NEW) for pair in facts]


def fit(pairs: Sequence[Pair], relation: Relation) -> Head:
    labels = [pair.truth == relation for pair in pairs]
    return fit_head([pair.comparison.features for pair in pairs], labels, PENALTY)


def judge(training: Sequence[Pair], pairs: Sequence[Pair]) -> list[tuple[Pair, Relation]]:
    heads = {relation: fit(training, relation) for relation in HEADS}

    def verdict(pair: Comparison) -> Relation:
        example = Example(np.zeros(0, np.float32), pair.features)
        return decide_relation(pair, {relation: head.probability(example) for relation, head in heads.items()})

    return [(pair, verdict(pair.comparison)) for pair in pairs]


def cross_validate(pairs: Sequence[Pair]) -> list[tuple[Pair, Relation]]:
    """Pairs that share a sentence stay in one fold."""
    folds = [[p for p in pairs if zlib.crc32(p.earlier.encode()) % FOLDS == n] for n in range(FOLDS)]
    return [
        result for fold in folds for result in judge([p for other in folds if other is not fold for p in other], fold)
    ]


def report(name: str, judged: Sequence[tuple[Pair, Relation]]) -> None:
    conflicts = [said for pair, said in judged if pair.truth == Relation.CONFLICT]
    figures = {
        "pairs": len(judged),
        "accuracy": round(float(np.mean([pair.truth == said for pair, said in judged])), 3),
        "conflicts_found": round(conflicts.count(Relation.CONFLICT) / len(conflicts), 3) if conflicts else None,
        "conflicts_merged": conflicts.count(Relation.SAME),
        "others_merged": sum(said == Relation.SAME and pair.truth == Relation.NEW for pair, said in judged),
    }
    print(name, json.dumps(figures))
    for pair, said in judged:
        if "--errors" in sys.argv and said != pair.truth:
            print(f"  {pair.truth} taken as {said}: {pair.comparison.one.text} | {pair.comparison.other.text}")


def main() -> None:
    pairs = load(Path(__file__).with_name("pairs.jsonl"))
    written = len(pairs)
    pairs += pair_unrelated(pairs)
    judged = cross_validate(pairs)
    report("cross-validated", [result for result in judged if result[0] in pairs[:written]])
    report("strangers", [result for result in judged if result[0] in pairs[written:]])
    for name in (name for name in sys.argv[1:] if name != "--errors"):
        report(name, judge(pairs, load(Path(name))))
    for relation, path in HEADS.items():
        path.write_text(fit(pairs, relation).model_dump_json(indent=1) + "\n")


if __name__ == "__main__":
    main()
