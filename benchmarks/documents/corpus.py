"""Documents with the memories that they should give."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from brain.memory.drafts import MemoryType
from brain.memory.extraction.documents import Document
from connectors.base import About, Passage, Source
from connectors.registry import read
from connectors.text.prose import plain

EXAMPLES = Path(__file__).with_name("examples")
MARKS = {"d": MemoryType.DECISION, "t": MemoryType.TASK, "r": MemoryType.CONSTRAINT, "i": MemoryType.INCIDENT}

_MARKED = re.compile(r"\{([dtri])\}(?=([^\n|{]{1,24}))")


@dataclass(frozen=True)
class Label:
    """A statement states the memory if it has all of the `keys`."""

    type: MemoryType
    keys: list[str]
    statement: str = ""

    def is_in(self, text: str) -> bool:
        return all(_letters(key) in _letters(text) for key in self.keys)


@dataclass(frozen=True)
class LabelledDocument:
    organisation: str
    document: Document
    labels: list[Label]


def load_examples() -> Iterator[LabelledDocument]:
    """Each file holds Markdown documents, each after a line `==== NAME`. A mark such as `{d}` opens a line to keep."""
    for path in sorted(EXAMPLES.glob("*.txt")):
        pieces = re.split(r"^==== (.+)\n", path.read_text(), flags=re.MULTILINE)
        for name, text in zip(pieces[1::2], pieces[2::2], strict=True):
            labels = [Label(MARKS[mark], [plain(words)]) for mark, words in _MARKED.findall(text)]
            yield LabelledDocument(name, read_document(f"{name}.md", _MARKED.sub("", text).encode()), labels)


def load_labelled_set(folder: Path) -> Iterator[LabelledDocument]:
    """A folder of `corpus/**/ORGANISATION/FILE` and `memories.jsonl`.

    Each row of that has `file`, `type`, `statement` and `keys`. A row with no keys says that its file gives no memory.
    """
    rows = [json.loads(line) for line in (folder / "memories.jsonl").read_bytes().splitlines()]
    for name in sorted({row["file"] for row in rows}):
        own = [row for row in rows if row["file"] == name and row["keys"]]
        labels = [Label(MemoryType(row["type"]), row["keys"], row["statement"]) for row in own]
        path = folder / "corpus" / name
        yield LabelledDocument(path.parent.name, read_document(path.name, path.read_bytes()), labels)


def read_document(name: str, content: bytes) -> Document:
    items = list(read(Source(name, BytesIO(content))))
    about = next((item for item in items if isinstance(item, About)), About())
    return Document([item for item in items if isinstance(item, Passage)], about.title or Path(name).stem, about.time)


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())
