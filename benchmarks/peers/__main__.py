"""Company Brain beside Hindsight and mem0: `python -m benchmarks.peers LOCOMO --hindsight VENV --mem0 VENV`.

Each in turn starts on an empty database, warms up, loads the same conversations, answers the same questions and stops.
Hindsight takes seconds a question, so it gets only the sample on which all three are compared.
"""

import argparse
import random
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

from benchmarks.labelled import Question, questions_of
from benchmarks.peers import company_brain, hindsight, mem0
from benchmarks.peers.trial import BUDGET, Figures, Product, conversation_in, count_turns, measure, warm_up


def compare(folder: Path, hindsight_venv: Path, mem0_venv: Path, *, conversation_count: int, sample: int) -> None:
    labelled = questions_of(folder)
    spaces = sorted({question.space for question in labelled})[:conversation_count]
    conversations = [conversation_in(folder / "corpus" / space.rpartition("/")[2], space) for space in spaces]
    questions = [question for question in labelled if question.space in spaces]
    random.Random(0).shuffle(questions)
    sampled = questions[:sample]

    def run(name: str, started: AbstractContextManager[Product], asked: Sequence[Question]) -> Figures:
        with started as product, TemporaryDirectory() as scratch:
            warm_up(product, Path(scratch))
            figures = measure(product, conversations, asked)
        _print_row(name, figures, sample)
        return figures

    print(f"{count_turns(conversations)} turns, {len(sampled)} of {len(questions)} questions, recall in {BUDGET}\n")
    print(f"{'':<14}{'turns a second':>16}{'median search':>16}{'recall':>9}{'on all':>9}", flush=True)
    ours = run("Company Brain", company_brain.started(), questions)
    strongest = run("Hindsight", hindsight.started(hindsight_venv), sampled)
    lightest = run("mem0", mem0.started(mem0_venv), questions)
    _print_search(ours, strongest)
    print(f"  {median(ours.seconds) / median(lightest.seconds):.1f} times mem0's time, on all questions (goal: 1.5)")
    _print_loading(ours, max(strongest.loaded_a_second, lightest.loaded_a_second))


def _print_row(name: str, figures: Figures, sample: int) -> None:
    search = median(figures.seconds[:sample]) * 1000
    recall = mean(figures.recalls[:sample])
    on_all = f"{mean(figures.recalls):>9.3f}" if len(figures.recalls) > sample else ""
    print(f"{name:<14}{figures.loaded_a_second:>16.1f}{search:>13.0f} ms{recall:>9.3f}{on_all}", flush=True)


def _print_search(ours: Figures, theirs: Figures) -> None:
    sample = len(theirs.seconds)
    gains = [our - their for our, their in zip(ours.recalls[:sample], theirs.recalls, strict=True)]
    print(f"\nsearch: 1/{median(theirs.seconds) / median(ours.seconds[:sample]):.1f} of Hindsight's time (goal: 1/140)")
    print(f"recall: {mean(gains):+.3f} on Hindsight, standard error {stdev(gains) / sample**0.5:.3f} (goal: no lower)")


def _print_loading(ours: Figures, fastest: float) -> None:
    finished = ours.finished_a_second
    print(f"loading words and vectors: {ours.loaded_a_second / fastest:.2f} times the faster peer's rate (goal: 2)")
    print(f"  with episodes and memories too: {finished:.1f} turns a second, {finished / fastest:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--hindsight", type=Path, required=True, metavar="VENV", help="With hindsight-api 1.1.0.")
    parser.add_argument("--mem0", type=Path, required=True, metavar="VENV", help="With mem0ai 2.2.1.")
    parser.add_argument("--conversations", type=int, default=2, metavar="N", help="The first N are loaded.")
    parser.add_argument("--questions", type=int, default=16, metavar="N", help="The size of the sample.")
    arguments = parser.parse_args()
    if arguments.conversations < 1 or arguments.questions < 2:
        parser.error("it takes at least one conversation and two questions")
    for program in (arguments.hindsight / "bin/hindsight-api", arguments.mem0 / "bin/python"):
        if not program.exists():
            parser.error(f"there is no {program}")
    folders = (folder.resolve() for folder in (arguments.set, arguments.hindsight, arguments.mem0))
    compare(*folders, conversation_count=arguments.conversations, sample=arguments.questions)


if __name__ == "__main__":
    main()
