"""Train the sieve's two heads and the topic head, and measure each on files that it was not trained on.

    python -m benchmarks.sieve.train DATA [--write] [--only meeting assisted topics]

DATA holds `ami`, from the AMI Meeting Corpus (CC BY 4.0) with its annotators' labels, and `sessions`, from
entireio/git-sync (MIT) with model-labelled memories. The examples beside this script are model-written and
model-labelled. Figures go to stdout; `--write` replaces the heads in the package.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.sieve.corpus import Log, Vectors, labelled_set, own_examples
from benchmarks.sieve.fitting import Labelled, Recipe, fit, shifted
from benchmarks.sieve.measures import episode_figures, memory_figures
from brain.episodes import topics
from brain.episodes.messages import is_meeting
from brain.inference.head import Head
from brain.memory.extraction import sieve
from brain.memory.extraction.sources import from_conversation
from brain.text.words import stems

FOLDS = 6
MEETING = Recipe(vector_penalty=4000, feature_penalty=100, word_penalty=25_000, words=700)
ASSISTED = Recipe(
    vector_penalty=2000,
    feature_penalty=8,
    features=(
        *(
            "substance",
            "names",
            "has_number",
            "chatter",
            "pasted",
            "asks",
            "merit",
            "strong",
            "directs",
            "you",
            "hedge",
        ),
        *("reason", "consequence", "finding", "negation", "is_human", "is_answer", "reports_work", "new_words"),
    ),
)
TOPICS = Recipe(vector_penalty=1000, feature_penalty=30)
TOPIC_CUT = 0.28

Train = Callable[[Sequence[Log]], Head]
Result = tuple[Head, dict[str, float]]


def train_sieve(logs: Sequence[Log], own: Log, embed: Vectors, recipe: Recipe, *, share: float) -> Result:
    """`share` is the part of all messages that is to pass, before any meeting is rationed."""
    ignored = _commonplace(logs)
    data = {log.name: list(_labelled_messages(log, embed, ignored)) for log in [*logs, own]}

    def train(chosen: Sequence[Log]) -> Head:
        rows = [row for log in chosen for row in data[log.name]]
        head = fit([row for row in chain(rows, data[own.name]) if row.example.features["substance"]], recipe)
        scores = sieve.scores(head, [row.example for row in rows])
        return shifted(head, float(np.quantile(scores, 1 - share)))

    results = []
    for log, head in _held_out(logs, train):
        scores = sieve.scores(head, [row.example for row in data[log.name]])
        scores = sieve.rationed(scores) if is_meeting(log.said) else scores
        results.append((log, from_conversation(log.said, scores, title="")))
    return train(logs), memory_figures(results)


def train_topics(logs: Sequence[Log], embed: Vectors) -> Result:
    data = {log.name: list(_labelled_starts(log, embed)) for log in logs}

    def train(chosen: Sequence[Log]) -> Head:
        return shifted(fit([row for log in chosen for row in data[log.name]], TOPICS), TOPIC_CUT)

    results = []
    for log, head in _held_out(logs, train):
        starts = topics.find_peaks([head.probability(row.example) for row in data[log.name]])
        results.append((log, [log.line(log.said[at].first) for at in [0, *starts]]))
    return train(logs), episode_figures(results)


def _held_out(logs: Sequence[Log], train: Train) -> Iterator[tuple[Log, Head]]:
    """Names that differ only in a last letter are one group's series of meetings, and stay in one fold."""
    series = sorted({Path(log.name).stem[:-1] for log in logs})
    folds = {log.name: series.index(Path(log.name).stem[:-1]) % FOLDS for log in logs}
    for fold in sorted(set(folds.values())):
        head = train([log for log in logs if folds[log.name] != fold])
        yield from ((log, head) for log in logs if folds[log.name] == fold)


def _labelled_messages(log: Log, embed: Vectors, ignored: set[str]) -> Iterator[Labelled]:
    """A memory's lines share its weight, since one is enough. Another line that says much the same is partly right."""
    rarity = min(np.sqrt(len(log.said) / max(len(log.gold), 1)), 6)
    meeting = is_meeting(log.said)
    subjects = [stems(statement) - ignored for statement in log.statements]
    for message, example in zip(log.said, sieve.examples(log.said, log.passages, embed), strict=True):
        if credit := sum(1 / len(lines) for lines in log.gold if log.line(message.first) in lines):
            yield Labelled(example, 1, max(1, credit * rarity))
        else:
            words = stems(message.prose) if meeting else set()
            overlap = max((len(words & subject) / max(len(subject), 2) for subject in subjects), default=0)
            yield Labelled(example, float(np.clip(overlap - 0.3, 0, 0.5)))


def _commonplace(logs: Sequence[Log]) -> set[str]:
    """Words in so many labelled memories that sharing one means nothing."""
    statements = [statement for log in logs for statement in log.statements]
    counts = Counter(word for statement in statements for word in stems(statement))
    return {word for word, count in counts.items() if count > len(statements) / 10}


def _labelled_starts(log: Log, embed: Vectors) -> Iterator[Labelled]:
    """A line beside a labelled start is nearly right."""
    for message, example in zip(log.said, topics.build_examples(log.said, embed), strict=True):
        nearness = (1 - abs(log.line(message.first) - start) / 3 for start in log.starts[1:])
        yield Labelled(example, max([0, *nearness]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--only", nargs="+", choices=("meeting", "assisted", "topics"))
    parser.add_argument("--vectors", type=Path, default=Path(tempfile.gettempdir(), "sieve-vectors.npz"))
    arguments = parser.parse_args()
    embed = Vectors(arguments.vectors)

    def sift(kind: str, folder: str, recipe: Recipe, share: float) -> Result:
        own = own_examples(Path(__file__).with_name(f"examples-{kind}.jsonl"))
        return train_sieve(labelled_set(arguments.data / folder), own, embed, recipe, share=share)

    jobs: dict[str, tuple[Path, Callable[[], Result]]] = {
        "meeting": (sieve.MEETING_HEAD, lambda: sift("meeting", "ami", MEETING, 0.093)),
        "assisted": (sieve.ASSISTED_HEAD, lambda: sift("assisted", "sessions", ASSISTED, 0.25)),
        "topics": (topics.HEAD, lambda: train_topics(labelled_set(arguments.data / "ami"), embed)),
    }
    for name in arguments.only or jobs:
        path, job = jobs[name]
        head, figures = job()
        embed.save()
        print(json.dumps({"head": name, **figures}), flush=True)
        if arguments.write:
            path.write_text(head.model_dump_json() + "\n")


if __name__ == "__main__":
    main()
