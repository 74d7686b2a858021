"""The documents that a query names: by a record's number, as in "ADR 25", or by a file's name or path."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from sqlalchemy import ColumnElement, select

from brain.evidence.names import RecordNumber, number_of
from brain.retrieval.corpus import Corpus
from brain.retrieval.postings import load_postings
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of

MOST_MENTIONS = 8
MOST_NAMESAKES = 4
WIDEST_NUMBER = 5
# These name a record that is only numbered. Any other word must be in its name or its folder's.
ANY_SERIES = frozenset({"adr", "rfc", "decision", "record", "proposal"})

_NUMBER = re.compile(r"\b([a-z]{2,10})(?:[-_ ]?#?| no\.? ?| number )(\d{1,5})\b(?![.,]\d|%)", re.IGNORECASE)
_FILE = re.compile(r"(?<![\w./-])[\w./-]*\w\.[a-z][a-z0-9]{0,7}\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of the query, and the documents that they may mean."""

    words: str
    artifacts: Sequence[t.Artifact]


def find_mentions(corpus: Corpus, text: str) -> list[Mention]:
    """A name that many files share, such as README.md in a large repository, names none of them."""
    mentions = [*_find_files(corpus, text), *_find_records(corpus, _FILE.sub(" ", text))]
    return [mention for mention in mentions if 0 < len(mention.artifacts) <= MOST_NAMESAKES]


def _find_records(corpus: Corpus, text: str) -> Iterator[Mention]:
    for found in list(_NUMBER.finditer(text))[:MOST_MENTIONS]:
        wanted = RecordNumber(found[1].lower(), int(found[2]))
        spellings = [f"{wanted.number:0{width}}" for width in range(1, WIDEST_NUMBER + 1)]
        terms = terms_of(" ".join([*spellings, f"{wanted.series}{wanted.number}"]))
        if terms_of(wanted.series):
            titled = _load_titled(corpus, set(terms), 1)
            yield Mention(found[0], [artifact for artifact in titled if _goes_by(artifact, wanted)])


def _goes_by(artifact: t.Artifact, wanted: RecordNumber) -> bool:
    own = number_of(artifact.name, artifact.title)
    if own is None or own.number != wanted.number:
        return False
    folder = PurePosixPath(unquote(artifact.uri)).parent.name
    if terms_of(wanted.series).keys() & terms_of(own.series or folder).keys():
        return True
    return wanted.series in ANY_SERIES and artifact.kind == "document" and own.series in {"", "adr"}


def _find_files(corpus: Corpus, text: str) -> Iterator[Mention]:
    """A name may have spaces, so each file with such an ending is looked for in the text."""
    for ending in _FILE.findall(text)[:MOST_MENTIONS]:
        path = PurePosixPath(ending.lower())
        terms = set(terms_of(path.stem))
        has_ending = t.Artifact.name.collate("default").iendswith(path.name, autoescape=True)
        files = _load_titled(corpus, terms, len(terms), has_ending) if terms else []
        lengths = {file: _length_in(text, file) for file in files}
        if longest := max(lengths.values(), default=0):
            yield Mention(ending, [file for file in files if lengths[file] == longest])


def _length_in(text: str, file: t.Artifact) -> int:
    """How many steps of its path, from the end, the text has."""
    steps = PurePosixPath(unquote(file.uri)).parts
    endings = ("/".join(steps[-count:]) for count in range(1, len(steps) + 1))
    return sum(bool(re.search(rf"(?<![\w-]){re.escape(ending)}", text, re.IGNORECASE)) for ending in endings)


def _load_titled(corpus: Corpus, terms: set[int], least: int, *conditions: ColumnElement[bool]) -> Sequence[t.Artifact]:
    """Those with at least so many of the terms in their titles and paths."""
    counts = Counter(part for postings in load_postings(corpus, terms).values() for part in postings.titled.tolist())
    if not (parts := [part for part, count in counts.items() if count >= least]):
        return []
    query = select(t.Artifact).where(t.Artifact.parts.any(among(t.Part.id, parts)), *conditions)
    return corpus.view.db.scalars(query.order_by(t.Artifact.uri)).all()
