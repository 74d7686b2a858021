"""What each stage of retrieval adds to recall: `python -m benchmarks.stages SET BUDGET [--any] [--home DIR]`.

It scores a whole search, its first stage alone, which lacks the cross-encoder, and that with each stage left out in
turn. `benchmarks/labelled.py` has the layout of a set.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.bench import running
from benchmarks.labelled import Question, questions_of, start_loading
from brain.access.caller import OWNER, Caller
from brain.access.transactions import reading
from brain.lookup.search import Search, search
from brain.retrieval.candidates import Scorer
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import load_passages
from brain.retrieval.weights import WEIGHTS
from connectors.locators import Locator

RESULTS = 30
NAMED = "named section in that document"
STAGES = {
    "words": ["words", "words nearby", "distinct words nearby"],
    "meaning": ["meaning", "meaning in that document"],
    "the talk around a turn": ["meaning before", "meaning after", "meaning of the document"],
    "the named document": ["named document", "heading in that document", "meaning in that document", NAMED],
    "headings and labels": ["heading", "heading in that document", "named section", NAMED, "label"],
    "speaker and time": ["speaker", "time"],
    "length and role": ["length", "tool output", "harness"],
}


def rankings(question: Question) -> dict[str, list[tuple[str, Locator]]]:
    caller = Caller(OWNER)
    with reading(caller, question.space) as view:
        keys, kinds, signals = Scorer(Corpus(view), question.text).gather()
        left_out = {"first stage": []} | {f"  without {stage}": names for stage, names in STAGES.items()}
        best = {}
        for label, names in left_out.items():
            kept = {name: values for name, values in signals.items() if name not in names}
            best[label] = keys[np.argsort(-WEIGHTS.weigh(kept, kinds))[:RESULTS]].tolist()
        rows = load_passages(view, {key for keys in best.values() for key in keys})
        places = {key: (row.part.artifact.uri, row.locator) for key, row in rows.items()}
    results = search(caller, Search(query=question.text, space=question.space, limit=RESULTS)).results
    whole = {"search": [(result.uri, result.locator) for result in results]}
    return whole | {label: [places[key] for key in each] for label, each in best.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("budget", type=int, help="How many lines, pages or rows are read.")
    parser.add_argument("--any", action="store_true", help="One gold place is enough.")
    parser.add_argument("--home", type=Path, help="Keep the index here.")
    arguments = parser.parse_args()
    recalls = defaultdict(list)
    with running(arguments.home) as bench:
        bench.wait(start_loading(bench, arguments.set))
        for question in questions_of(arguments.set):
            for stage, places in rankings(question).items():
                recalls[stage].append(question.recall(places, arguments.budget, one_is_enough=arguments.any))
        print(f"index: {bench.bytes_a_passage():.0f} bytes a passage")
    for stage, values in recalls.items():
        print(f"{stage:<34}{mean(values):.3f}")


if __name__ == "__main__":
    main()
