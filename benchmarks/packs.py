"""Fit what packs keep, and when they abstain: `python -m benchmarks.packs SET[:DEPTH]... [--write] [--home DIR]`.

Give it only sets whose licence allows commercial use, and name them in NOTICE. `benchmarks/labelled.py` has the layout.
A question with no gold place is unanswerable, and is a near miss if it has `"near": true`. A smaller DEPTH saves time
on a set whose answers are always among the first few passages. Run this again whenever the ranking weights change.

1. The weights of sentences make those with a phrase of the answer as likely as they can be. Their bar needs no labels:
   it is the lowest that holds each set's packs to a mean of PACK_BYTES.
2. The model of coverage is a logistic regression on whether a question is answerable. Each of its bars is the highest
   that turns away no more than a set share of the answerable questions.

It prints how each set fares under what was fitted on the others alone.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks.bench import running
from benchmarks.labelled import letters, start_loading
from benchmarks.weights import fit
from brain.access.caller import OWNER, Caller
from brain.access.transactions import reading
from brain.evidence.quotes import Quoter
from brain.packs import sentences
from brain.packs.selection import HOPED_LOGIT, LEAST_DEPTH
from brain.packs.sentences import Sentence, SentenceModel, list_sentences, measure_gaps
from brain.packs.surroundings import find_surroundings
from brain.retrieval import coverage
from brain.retrieval.coverage import Coverage, CoverageModel, Signals, check_answer, is_question, measure_signals
from brain.retrieval.effort import Effort
from brain.retrieval.ranking import rank

PACK_BYTES = 3000
FRAME_BYTES, FENCE_BYTES = 130, 90
# The share of answerable questions that each bar of coverage may turn away.
NOT_RELATED, NOT_BEARING, NOT_ANSWERED = 0.005, 0.04, 0.055
OUTCLASSED = 0.005  # the share of the sentences of answers that the widest gap may leave out
SPREAD = 2.0  # the standard deviation of the prior on each weight
SHORTEST_PART = 25


@dataclass(frozen=True)
class Example:
    set: str
    task: str
    kind: str
    phrases: list[str]
    signals: Signals
    sentences: list[Sentence]


class Choice(NamedTuple):
    """One row of inputs for each alternative, and which of them are right."""

    set: str
    inputs: np.ndarray
    gold: np.ndarray


def collect(folder: Path, depth: int) -> Iterator[Example]:
    for line in (folder / "questions.jsonl").read_text().splitlines():
        row = json.loads(line)
        kind = "answerable" if row["gold"] else "near miss" if row.get("near") else "off topic"
        phrases = [letters(phrase) for phrase in row.get("says", ())]
        with reading(Caller(OWNER), f"/{folder.name}/{row.get('group', '')}".rstrip("/")) as view:
            ranking = rank(view, Quoter(view), row["question"], limit=depth, effort=Effort(depth, HOPED_LOGIT))
            listed = list_sentences(ranking) if phrases else []
            signals = measure_signals(ranking).given(check_answer(ranking))
            yield Example(folder.name, row["question"], kind, phrases, signals, listed)


def by_set(examples: Sequence[Example]) -> dict[str, list[Example]]:
    names = dict.fromkeys(example.set for example in examples)
    return {name: [example for example in examples if example.set == name] for name in names}


def has_answer(sentence: Sentence, phrases: Sequence[str]) -> bool:
    text = letters(sentence.excerpt.text)
    return any(phrase in text or (len(text) >= SHORTEST_PART and text in phrase) for phrase in phrases)


def fit_sentences(labelled: Sequence[Example], sized: Sequence[Example]) -> SentenceModel:
    names, choices = list(labelled[0].sentences[0].signals), []
    for example in labelled:
        inputs = np.array([list(sentence.signals.values()) for sentence in example.sentences])
        gold = np.array([has_answer(sentence, example.phrases) for sentence in example.sentences])
        choices += [Choice(example.set, inputs, gold)] * bool(gold.any())
    weights = dict(zip(names, fit(choices, np.full(len(names), SPREAD)).round(3).tolist(), strict=True))
    gaps = [
        gap
        for example in labelled
        for sentence, gap in zip(example.sentences, measure_gaps(example.sentences), strict=True)
        if has_answer(sentence, example.phrases)
    ]
    fitted = {"weights": weights, "widest_gap": round(float(np.quantile(gaps, 1 - OUTCLASSED)), 1)}
    low, high = 1e-6, 1e-3
    while high / low > 1.03:
        model = SentenceModel(least_worth=round((low * high) ** 0.5, 7), **fitted)
        size = max(mean(simulate(model, example)[1] for example in own) for own in by_set(sized).values())
        low, high = (model.least_worth, high) if size > PACK_BYTES else (low, model.least_worth)
    return SentenceModel(least_worth=high, **fitted)


def simulate(model: SentenceModel, example: Example) -> tuple[float, int]:
    """The share of the answer that a pack would hold, and about how many bytes it would have."""
    kept = {}
    for sentence, worth in model.appraise(example.sentences).items():
        if worth < model.least_worth:
            break
        kept.setdefault(sentence.hit, {})
        for index in find_surroundings(sentence.excerpts, sentence.index):
            kept[sentence.hit][index] = sentence.excerpts[index].text
    fences = [[hit.quote.passage.heading, *(own[index] for index in sorted(own))] for hit, own in kept.items()]
    text = "\n".join(line for fence in fences for line in fence)
    held = mean(phrase in letters(text) for phrase in example.phrases)
    return held, FRAME_BYTES + FENCE_BYTES * len(fences) + len(text.encode())


def fit_coverage(examples: Sequence[Example]) -> CoverageModel:
    questions = [example for example in examples if is_question(example.task)]
    names, choices = list(Signals.model_fields), []
    for example in questions:
        inputs = np.array([*(value for _, value in example.signals), 1.0])
        is_answerable = example.kind == "answerable"
        gold = np.array([is_answerable, not is_answerable])
        choices.append(Choice(example.set, np.stack([inputs, 0 * inputs]), gold))
    *weights, _ = fit(choices, np.full(len(names) + 1, SPREAD)).round(3).tolist()
    model = CoverageModel(related_bar=0, task_bar=0, question_bar=0, weights=dict(zip(names, weights, strict=True)))

    relevance = attrgetter("relevance")
    bars = {
        "related_bar": find_bar(examples, relevance, NOT_RELATED),
        "task_bar": find_bar(examples, relevance, NOT_BEARING),
        "question_bar": find_bar(questions, model.weigh, NOT_ANSWERED),
    }
    return model.model_copy(update=bars)


def find_bar(examples: Sequence[Example], measure: Callable[[Signals], float], share: float) -> float:
    """The value that this share of the answerable examples falls below. Every set counts alike."""
    answerable = [example for example in examples if example.kind == "answerable"]
    sizes = Counter(example.set for example in answerable)
    values = [measure(example.signals) for example in answerable]
    weights = [1 / sizes[example.set] for example in answerable]
    return round(float(np.quantile(values, share, weights=weights, method="inverted_cdf")), 2)


def report(examples: Sequence[Example], labelled: Sequence[Example]) -> None:
    for name, own in by_set(examples).items():
        model = fit_coverage([example for example in examples if example.set != name])
        for kind in dict.fromkeys(example.kind for example in own):
            judged = [model.judge(example.task, example.signals) for example in own if example.kind == kind]
            shares = ", ".join(f"{level} {judged.count(level) / len(judged):.2f}" for level in Coverage)
            print(f"{name}, left out, {len(judged)} {kind}: {shares}")
    for name, own in by_set(labelled).items():
        if others := [example for example in labelled if example.set != name]:
            model = fit_sentences(others, labelled)
            held, size = np.mean([simulate(model, example) for example in own], axis=0)
            print(f"{name}, left out: the kept sentences hold {held:.2f} of the answers in about {size:.0f} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=lambda text: text.partition(":"), nargs="+")
    parser.add_argument("--write", action="store_true", help="Replace the models that the package ships.")
    parser.add_argument("--home", type=Path, help="Keep the index here.")
    arguments = parser.parse_args()
    depths = {Path(folder): int(depth or LEAST_DEPTH) for folder, _, depth in arguments.sets}
    with running(arguments.home) as bench:
        for folder in depths:
            bench.wait(start_loading(bench, folder))
        examples = [example for folder, depth in depths.items() for example in collect(folder, depth)]
    labelled = [example for example in examples if example.phrases]
    fitted = {sentences.FILE: fit_sentences(labelled, labelled), coverage.FILE: fit_coverage(examples)}
    for file, model in fitted.items():
        text = model.model_dump_json(indent=2) + "\n"
        file.write_text(text) if arguments.write else print(text)
    report(examples, labelled)


if __name__ == "__main__":
    main()
