"""Measure how the multilingual reranker's logits compare with the default reranker's, on English text.

    python -m benchmarks.reranker_scale SET

Both score some of a set's questions against the paragraphs and the sentences that share most words with them.
brain/inference/scales.py holds the percentiles of their scores, and interpolates between them.
"""

import argparse
from pathlib import Path

import numpy as np
from sentencex import segment

from benchmarks.labelled import questions_of
from brain.inference import Reranker
from brain.settings import DEFAULT_RERANKER, ENGLISH, MULTILINGUAL_RERANKER
from brain.text.terms import terms_of

QUESTIONS, PARAGRAPHS, SENTENCES = 70, 2, 2
PERCENTILES = (2, 10, 25, 50, 75, 90, 98)


def collect_pairs(folder: Path) -> list[tuple[str, str]]:
    lines = [line for file in sorted(folder.rglob("*.md")) for line in file.read_text().splitlines()]
    paragraphs = {line: terms_of(line).keys() for line in lines if len(line) > 200}
    pairs = []
    for question in questions_of(folder)[:QUESTIONS]:
        asked = terms_of(question.text).keys()
        overlaps = {paragraph: len(asked & terms) for paragraph, terms in paragraphs.items()}
        closest = sorted(overlaps, key=overlaps.__getitem__, reverse=True)[:PARAGRAPHS]
        texts = closest + list(segment(ENGLISH, closest[0]))[:SENTENCES]
        pairs += [(question.text, text) for text in texts]
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    pairs = collect_pairs(parser.parse_args().set)
    for name in (MULTILINGUAL_RERANKER, DEFAULT_RERANKER):
        logits = [Reranker(name).score(*pair) for pair in pairs]
        print(name, np.percentile(logits, PERCENTILES).round(1))


if __name__ == "__main__":
    main()
