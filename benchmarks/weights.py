"""Fit the ranking weights: `python -m benchmarks.weights SET... [--write] [--home DIR]`.

Give it only sets whose licence allows commercial use, and name them in NOTICE. `benchmarks/labelled.py` has the layout.

1. Each question is asked of its own set, and of all the sets together, so that scores compare across kinds of passage.
   No set has questions that name a day, so some questions about conversations are asked again with their answer's date.
   Few name a section, so those about documents are asked again with their answer's heading, and half with its title.
2. The first stage's weights make the gold passages as likely as they can be, under a softmax over the candidates. A
   weight is the sum of one that all kinds of passage share and one for its kind, and both are drawn towards zero.
3. The reranker's weight is fitted in the same way, on the best few candidates.

It prints how each set fares under weights that were fitted on the others alone.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.bench import running
from benchmarks.labelled import Question, questions_of, start_loading
from brain.access.caller import OWNER, Caller
from brain.access.transactions import View, reading
from brain.evidence.quotes import Quote, Quoter
from brain.index.model_input import model_input
from brain.retrieval import weights
from brain.retrieval.candidates import Scorer
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import key_of, load_passages
from brain.retrieval.ranking import relevances
from brain.retrieval.weights import Kind
from brain.store import tables as t

SHARED_SPREAD, OWN_SPREAD = 3.0, 0.7  # the standard deviations of the two priors
QUESTIONS_PER_SET = 150
DATED_EVERY = 5
SECTIONS = "named sections"
LEAST_SECTIONED = 3  # passages
RERANKED_EVERY, RERANKED = 4, 12
STEPS = 12


@dataclass(frozen=True)
class Example:
    """The candidates for one question. `inputs` has a row for each, and `gold` says which of them answer it."""

    set: str
    caller: Caller
    question: Question
    signals: list[str]
    keys: np.ndarray
    inputs: np.ndarray
    gold: np.ndarray


def collect(folder: Path, caller: Caller) -> Iterator[Example]:
    questions = questions_of(folder)
    step = -(-len(questions) // QUESTIONS_PER_SET)
    for number, question in enumerate(questions[::step]):
        yield from ask(folder.name, caller, question, number)
        yield from ask(folder.name, caller, replace(question, space="/"))


def ask(name: str, caller: Caller, question: Question, number: int | None = None) -> Iterator[Example]:
    """Nothing can be learnt from a question whose answer is not among the candidates.

    With its `number` in the set, it is also asked again with a pointer to its answer.
    """
    with reading(caller, question.space) as view:
        keys, kinds, signals = Scorer(Corpus(view), question.text).gather()
        answers = find_answers(view, question, keys)
        quotes = Quoter(view).quote(answers[:1] if number is not None else [])
    if not answers:
        return
    shared = np.column_stack(list(signals.values()))
    inputs = np.hstack([shared, *(shared * (kinds == kind)[:, None] for kind in Kind)])
    yield Example(name, caller, question, list(signals), keys, inputs, np.isin(keys, [key_of(row) for row in answers]))
    for quote in quotes:
        if (time := quote.row.time) and number % DATED_EVERY == 0:
            yield from ask(name, caller, replace(question, text=f"{question.text} ({time:%d %B %Y})", space=f"/{name}"))
        elif quote.passage.path and quote.artifact.kind == "document" and quote.row.part.size >= LEAST_SECTIONED:
            where = f"{quote.passage.path[-1]} in {quote.artifact.title}" if number % 2 else quote.passage.path[-1]
            yield from ask(SECTIONS, caller, replace(question, text=f"{question.text} (see {where})"))


def find_answers(view: View, question: Question, keys: np.ndarray) -> list[t.Passage]:
    rows = [row for _, row in sorted(load_passages(view, keys).items())]
    near = [row for row in rows if question.touches(row.part.artifact.uri, row.locator)]
    if not question.phrases:
        return near
    return [quote.row for quote in Quoter(view).quote(near) if question.is_held_by(quote.passage.text)]


def fit(examples: Sequence[Example], spreads: np.ndarray) -> np.ndarray:
    """Newton's method. Any one gold passage is as good as another, so each counts by how likely it already is."""
    fitted, sizes = np.zeros(len(spreads)), Counter(example.set for example in examples)
    for _ in range(STEPS):
        gradient, curvature = fitted / spreads**2, np.diag(spreads**-2.0)
        for example in examples:
            scores = example.inputs @ fitted
            chances, among_gold = softmax(scores), softmax(np.where(example.gold, scores, -np.inf))
            centred = example.inputs - chances @ example.inputs
            share = len(examples) / len(sizes) / sizes[example.set]  # every set counts alike
            gradient -= share * among_gold @ centred
            curvature += share * centred.T @ (centred * chances[:, None])
        step = np.linalg.solve(curvature, gradient)
        fitted -= step / max(1, np.abs(step).max())  # a full step overshoots while the softmax is still flat
    return fitted


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


def fit_first_stage(examples: Sequence[Example]) -> np.ndarray:
    spreads = np.repeat([SHARED_SPREAD, *[OWN_SPREAD] * len(Kind)], len(examples[0].signals))
    return fit(examples, spreads)


def fit_reranker(examples: Sequence[Example], first_stage: np.ndarray) -> float:
    """What one of the reranker's logits is worth in points of the first stage."""
    reranked = [rerank(example, first_stage) for example in examples[::RERANKED_EVERY]]
    usable = [example for example in reranked if example.gold.any()]
    first, second = fit(usable, np.full(2, SHARED_SPREAD))
    return second / first


def rerank(example: Example, first_stage: np.ndarray) -> Example:
    scores, text = example.inputs @ first_stage, example.question.text
    best = np.argsort(-scores)[:RERANKED]
    with reading(example.caller, example.question.space) as view:
        rows = load_passages(view, example.keys[best]).values()
        quotes: dict[int, Quote] = {key_of(quote.row): quote for quote in Quoter(view).quote(rows)}
    texts = [model_input(quotes[key].passage, quotes[key].artifact, text) for key in example.keys[best]]
    inputs = np.column_stack([scores[best], relevances(text, texts)])
    return replace(example, keys=example.keys[best], inputs=inputs, gold=example.gold[best])


def reciprocal_rank(examples: Sequence[Example], fitted: np.ndarray) -> float:
    ranks = [1 + np.argmax(example.gold[np.argsort(-example.inputs @ fitted)]) for example in examples]
    return float(np.mean(np.reciprocal(ranks, dtype=float)))


def report(examples: Sequence[Example], fitted: np.ndarray) -> None:
    print(f"{'mean reciprocal rank':<22}{'left out':>10}{'fitted':>10}")
    for name in dict.fromkeys(example.set for example in examples if example.set != SECTIONS):
        own = [example for example in examples if example.set == name]
        others = [example for example in examples if example.set != name and example.question.space != f"/{name}"]
        left_out = fit_first_stage(others)
        print(f"{name:<22}{reciprocal_rank(own, left_out):>10.3f}{reciprocal_rank(own, fitted):>10.3f}")


def as_json(signals: list[str], first_stage: np.ndarray, reranker: float) -> str:
    shared, *own = first_stage.reshape(1 + len(Kind), -1)
    by_kind = {
        kind.name.lower(): dict(zip(signals, (shared + own[kind]).round(2).tolist(), strict=True)) for kind in Kind
    }
    return json.dumps({"reranker": round(reranker, 2), "first_stage": by_kind}, indent=2) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="Replace the weights that the package ships.")
    parser.add_argument("--home", type=Path, help="Keep the index here.")
    arguments = parser.parse_args()
    caller = Caller(OWNER, spaces=tuple(f"/{folder.name}" for folder in arguments.sets))
    with running(arguments.home) as bench:
        for folder in arguments.sets:
            bench.wait(start_loading(bench, folder))
        examples = [example for folder in arguments.sets for example in collect(folder, caller)]
        first_stage = fit_first_stage(examples)
        fitted = as_json(examples[0].signals, first_stage, fit_reranker(examples, first_stage))
    report(examples, first_stage)
    if arguments.write:
        weights.FILE.write_text(fitted)
    else:
        print(fitted)


if __name__ == "__main__":
    main()
