"""Fit the linear map from the multilingual embedder's vectors to the default embedder's query vectors.

    python -m benchmarks.bridge SET [SET ...]

It is a ridge regression on English alone: the sets' questions, sentences of their Markdown files, and runs of words
from the default embedder's vocabulary, which cover the subjects that the sets do not. It carries over to other
languages because the multilingual model gives a translation nearly the same vector.
"""

import argparse
import json
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sentencex import segment

from benchmarks.labelled import questions_of
from brain import inference
from brain.inference.bridge import FILE
from brain.inference.cache import converted
from brain.settings import DEFAULT_EMBEDDER, ENGLISH, MULTILINGUAL_EMBEDDER
from brain.text.languages import detect_language

SENTENCES = 2000
WORDS, WORDS_IN_A_RUN = 12_000, 4
PENALTIES = (0.03, 0.1, 0.3, 1, 3)
HELD_OUT = 300


def collect_texts(folders: Sequence[Path]) -> list[str]:
    chance = random.Random(0)
    questions = [question.text for folder in folders for question in questions_of(folder)]
    sentences = []
    for folder in folders:
        sentences += chance.sample(_sentences_in(folder), SENTENCES // len(folders))
    texts = [text for text in questions + sentences if detect_language(text) == ENGLISH] + _runs_of_words(chance)
    chance.shuffle(texts)
    return texts


def _sentences_in(folder: Path) -> list[str]:
    lines = [line for file in sorted(folder.rglob("*.md")) for line in file.read_text().splitlines()]
    sentences = [sentence.strip() for line in lines if line[:1].isalpha() for sentence in segment(ENGLISH, line)]
    return [sentence for sentence in dict.fromkeys(sentences) if 25 < len(sentence) < 130 and "](" not in sentence]


def _runs_of_words(chance: random.Random) -> list[str]:
    """The vocabulary lists the most frequent words first."""
    vocabulary = json.loads((converted(DEFAULT_EMBEDDER) / "tokenizer.json").read_bytes())["model"]["vocab"]
    words = [word for word in vocabulary if len(word) > 2 and word.isascii() and word.isalpha()][:WORDS]
    chance.shuffle(words)
    return [" ".join(words[start : start + WORDS_IN_A_RUN]) for start in range(0, WORDS, WORDS_IN_A_RUN)]


def embed(model: str, texts: Sequence[str]) -> np.ndarray:
    return np.array([*map(inference.embedder(model).embed_query, texts)])


def fit(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The last row is the intercept."""
    inputs = np.column_stack([sources, np.ones(len(sources))])

    def solve(penalty: float, start: int) -> np.ndarray:
        ridge = np.diag([penalty] * sources.shape[1] + [0])
        return np.linalg.solve(inputs[start:].T @ inputs[start:] + ridge, inputs[start:].T @ targets[start:])

    def error(penalty: float) -> float:
        return float(np.linalg.norm(inputs[:HELD_OUT] @ solve(penalty, HELD_OUT) - targets[:HELD_OUT]))

    return solve(min(PENALTIES, key=error), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    texts = collect_texts(parser.parse_args().sets)
    bridge = fit(embed(MULTILINGUAL_EMBEDDER, texts), embed(DEFAULT_EMBEDDER, texts))
    np.save(FILE, bridge.astype(np.float16))
    print(f"Fitted {FILE} on {len(texts)} texts.")


if __name__ == "__main__":
    main()
