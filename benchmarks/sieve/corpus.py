"""Labelled conversations, with their vectors."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brain.episodes.messages import Message, Vector, assemble_messages
from brain.inference import embedder
from brain.inference.head import ENCODER
from connectors.base import Passage, Source
from connectors.registry import read


@dataclass(frozen=True)
class Log:
    name: str
    passages: list[Passage]
    lines: int
    gold: list[set[int]]
    """The lines that state each labelled memory."""
    starts: list[int]
    """The lines at which labelled topics start."""
    statements: list[str]
    """The labelled memories, in the labeller's words."""

    @cached_property
    def said(self) -> list[Message]:
        return assemble_messages(self.passages)

    def line(self, index: int) -> int:
        return int(self.passages[index].locator["lines"][0])


class Vectors:
    """Embeds each text once, and rounds it as the database does."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, Any] = {}
        if path.exists():
            with np.load(path) as stored:
                self._known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def __call__(self, passage: Passage) -> Vector:
        speaker = passage.turn and passage.turn.speaker
        text = f"{speaker}: {passage.text}" if speaker else passage.text
        key = hashlib.sha256(text.encode()).hexdigest()[:24]
        if key not in self._known:
            self._known[key] = embedder(ENCODER).embed_passage(text).astype(np.float16)
        return np.asarray(self._known[key], np.float32)

    def save(self) -> None:
        np.savez(self._path, keys=list(self._known), vectors=list(self._known.values()))


def labelled_set(folder: Path) -> list[Log]:
    """A folder of `corpus/**/*.jsonl`, `memories.jsonl` and, for meetings, `episodes.jsonl`."""
    gold, topics = _rows(folder / "memories.jsonl"), _rows(folder / "episodes.jsonl")
    logs = []
    for path in sorted((folder / "corpus").rglob("*.jsonl")):
        name = path.relative_to(folder / "corpus").as_posix()
        rows = [row for row in gold if row["file"] == name]
        lines, statements = [set(row["lines"]) for row in rows], [row["statement"] for row in rows]
        starts = [line for row in topics if row["file"] == name for line in row["starts"]]
        logs.append(Log(name, _passages(path), path.read_bytes().count(b"\n"), lines, starts, statements))
    return logs


def own_examples(path: Path) -> Log:
    """A log whose records carry their own label, `keep`."""
    rows = _rows(path)
    kept = [{line} for line, row in enumerate(rows, 1) if row["keep"]]
    return Log(path.name, _passages(path), len(rows), kept, starts=[], statements=[])


def _passages(path: Path) -> list[Passage]:
    with path.open("rb") as stream:
        return [item for item in read(Source(path.name, stream)) if isinstance(item, Passage)]


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line] if path.exists() else []
