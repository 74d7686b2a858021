"""Train the heads that judge a document's lines, and measure them on organisations that they were not trained on.

    python -m benchmarks.documents.train DATA [--write]

DATA is a folder of real documents with model-labelled memories, laid out as `corpus.load_labelled_set` describes. The
examples beside this script are model-written and model-labelled, and are never measured on. Figures go to stdout;
`--write` replaces the heads in the package.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.documents.corpus import MARKS, Label, LabelledDocument, load_examples, load_labelled_set
from benchmarks.sieve.fitting import Labelled, Recipe, fit, shifted
from brain.inference.head import Example
from brain.memory.drafts import MemoryType
from brain.memory.extraction import line_scores
from brain.memory.extraction.documents import from_document
from brain.memory.extraction.line_scores import Heads, build_examples
from brain.memory.extraction.outline import Line
from brain.text.words import stems

KEEP = Recipe(feature_penalty=100, word_penalty=3000, words=800)
TYPE = Recipe(feature_penalty=20, word_penalty=500, words=300)
CUT = 0.35

Row = tuple[Example, MemoryType | None]


def label_lines(labelled: LabelledDocument) -> Iterator[Row]:
    lines = labelled.document.lines
    types = {_find_line(label, lines): label.type for label in labelled.labels}
    for line, example in zip(lines, build_examples(lines, labelled.document.title), strict=True):
        yield example, types.get(line)


def _find_line(label: Label, lines: Sequence[Line]) -> Line | None:
    """Of the lines that have the label's keys, the one most like its statement."""
    wanted = stems(label.statement)
    having = [line for line in lines if label.is_in(line.text)]
    having = having or [line for line in lines if label.is_in(" ".join([*line.leads, line.text]))]
    return max(having, key=lambda line: len(stems(line.text) & wanted) - len(line.text) / 100, default=None)


def train_heads(rows: Sequence[Row]) -> Heads:
    kept = [Labelled(example, kind is not None) for example, kind in rows]
    typed = [(example, kind) for example, kind in rows if kind]
    types = {own: fit([Labelled(example, kind is own) for example, kind in typed], TYPE) for own in MARKS.values()}
    return Heads(keep=shifted(fit(kept, KEEP), CUT), types=types)


def count_matches(labelled: LabelledDocument, heads: Heads) -> np.ndarray:
    """The labels, those found, the memories made, and those that state a label which no earlier one stated."""
    statements = [draft.statement for draft in from_document(labelled.document, heads=heads)]
    unmatched = list(labelled.labels)
    for statement in statements:
        if label := next((label for label in unmatched if label.is_in(statement)), None):
            unmatched.remove(label)
    found = sum(any(map(label.is_in, statements)) for label in labelled.labels)
    return np.array([len(labelled.labels), found, len(statements), len(labelled.labels) - len(unmatched)])


def report(name: str, counts: Sequence[np.ndarray]) -> None:
    labels, found, made, right = np.sum(counts, axis=0).tolist()
    figures = {"labels": labels, "memories": made, "recall": found / max(labels, 1), "precision": right / max(made, 1)}
    print(json.dumps({"on": name} | {key: round(value, 3) for key, value in figures.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    examples = [row for labelled in load_examples() for row in label_lines(labelled)]
    real = [(labelled, list(label_lines(labelled))) for labelled in load_labelled_set(arguments.data)]

    def train_without(*organisations: str) -> Heads:
        chosen = [rows for labelled, rows in real if labelled.organisation not in organisations]
        return train_heads([*examples, *(row for rows in chosen for row in rows)])

    organisations = sorted({labelled.organisation for labelled, _ in real})
    heads = train_without(*organisations)
    report("all, trained on the examples alone", [count_matches(labelled, heads) for labelled, _ in real])
    counts = []
    for organisation in organisations:
        heads = train_without(organisation)
        own = [count_matches(labelled, heads) for labelled, _ in real if labelled.organisation == organisation]
        report(organisation, own)
        counts += own
    report("all, each organisation left out in turn", counts)
    if arguments.write:
        line_scores.HEADS.write_text(train_without().model_dump_json() + "\n")


if __name__ == "__main__":
    main()
