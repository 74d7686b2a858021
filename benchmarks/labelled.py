"""A labelled set: a `corpus/` folder, and a `questions.jsonl` whose lines are like

    {"question": "...", "gold": [{"file": "a.jsonl", "lines": [3, 3]}], "group": "folder"}

A question with a `group` is asked only of that folder of the corpus. Where a gold place is a whole file, `says` lists
phrases of the answer.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from urllib.parse import unquote

from benchmarks.bench import Bench
from connectors.locators import Locator, Span

Unit = tuple[str, int]
WHOLE_FILE = 0


@dataclass(frozen=True)
class Question:
    text: str
    space: str
    gold: list[list[Unit]]
    phrases: tuple[str, ...] = ()

    def touches(self, uri: str, locator: Locator) -> bool:
        """Whether the place is a gold one, or is in a gold file."""
        file, gold = _file_of(uri), {unit for place in self.gold for unit in place}
        return (file, WHOLE_FILE) in gold or not gold.isdisjoint(_units(file, locator))

    def is_held_by(self, text: str) -> bool:
        return any(letters(phrase) in letters(text) for phrase in self.phrases)

    def recall(self, places: Iterable[tuple[str, Locator]], budget: int, *, one_is_enough: bool) -> float:
        """Read ranked places until `budget` lines, pages or rows are spent, and give the share of gold read."""
        ranked = (unit for uri, locator in places for unit in _units(_file_of(uri), locator))
        read = set(list(dict.fromkeys(ranked))[:budget])
        shares = [mean(unit in read for unit in place) for place in self.gold]
        return max(shares) if one_is_enough else mean(shares)


def questions_of(folder: Path) -> list[Question]:
    rows = (json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines())
    return [
        Question(
            row["question"],
            f"/{folder.name}/{row.get('group', '')}".rstrip("/"),
            [_units(place.pop("file"), place) for place in row["gold"]],
            tuple(row.get("says", ())),
        )
        for row in rows
        if row["gold"]
    ]


def start_loading(bench: Bench, folder: Path) -> str:
    for space in sorted({question.space for question in questions_of(folder)}):
        path = folder.resolve() / "corpus" / space.removeprefix(f"/{folder.name}").lstrip("/")
        bench.client.post("/artifacts", uris=[str(path)], space=space)
    return str(bench.client.post("/understand")["since"])


def _file_of(uri: str) -> str:
    return unquote(uri).rpartition("/corpus/")[2]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _units(file: str, locator: Locator) -> list[Unit]:
    if not locator:
        return [(file, WHOLE_FILE)]
    span = Span.parse(locator)
    return [(file, number) for number in range(span.first, span.last + 1)]
