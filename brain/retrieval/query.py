"""What a query asks for: its terms, other words for them, and the time that it names."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, pairwise
from typing import Self

from sqlalchemy import func, select

from brain.index.abbreviations import Abbreviation
from brain.retrieval.corpus import Corpus
from brain.retrieval.glossary import Gloss, find_glosses
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of
from connectors.text.dates import find_period

RELATED_WEIGHT = 0.7
MOST_TERMS = 64


@dataclass(frozen=True, slots=True)
class Query:
    asked: str
    text: str
    """What the models are shown: the query, with the meaning of each phrase that a glossary explains."""
    own: frozenset[int]
    explained: frozenset[int]
    """Those of its own terms that a glossary explains."""
    weights: dict[int, float]
    """Its own terms, and at a lower weight, those of the other words for them."""
    compounds: dict[int, frozenset[int]]
    """Two adjacent words run together, as file names have them, and the terms of the two."""
    period: tuple[datetime, datetime] | None

    @classmethod
    def of(cls, corpus: Corpus, text: str) -> Self:
        own = dict.fromkeys(islice(terms_of(text), MOST_TERMS), 1.0)
        glosses = find_glosses(corpus.view, text)
        related = list(terms_of(" ".join(phrase for gloss in glosses for phrase in gloss.synonyms + gloss.related)))
        for abbreviation in _find_abbreviations(corpus, own):
            related += [abbreviation.short, *sorted(abbreviation.long)]
        return cls(
            asked=text,
            text=_with_meanings(text, glosses),
            own=frozenset(own),
            explained=frozenset(terms_of(" ".join(gloss.phrase for gloss in glosses))),
            weights=dict.fromkeys(related[:MOST_TERMS], RELATED_WEIGHT) | own,
            compounds=_compounds(text),
            period=find_period(text),
        )


def _find_abbreviations(corpus: Corpus, terms: Collection[int]) -> list[Abbreviation]:
    """Those of which `terms` hold either form. Where documents disagree on a short form, the most usual one wins."""
    row, wanted = t.Abbreviation, sorted(terms)
    is_used = among(row.short, wanted) | row.long.overlap(wanted) & row.long.contained_by(wanted)
    statement = (
        select(row.short, row.long, func.count()).where(is_used, corpus.holds(row)).group_by(row.short, row.long)
    )
    usage = Counter({(short, tuple(long)): count for short, long, count in corpus.view.db.execute(statement)})
    rarest_first = sorted(usage, key=lambda forms: (usage[forms], forms))
    return [Abbreviation(short, frozenset(long)) for short, long in dict(rarest_first).items()]


def _with_meanings(text: str, glosses: list[Gloss]) -> str:
    for gloss in (gloss for gloss in glosses if gloss.synonyms):
        words = r"\W+".join(map(re.escape, gloss.phrase.split()))
        if found := re.search(rf"(?<!\w){words}s?(?!\w)", text, re.IGNORECASE):
            text = f"{text[: found.end()]} ({gloss.synonyms[0]}){text[found.end() :]}"
    return text


def _compounds(text: str) -> dict[int, frozenset[int]]:
    compounds = {}
    for first, second in islice(pairwise(re.findall(r"[^\W\d_]+", text)), MOST_TERMS):
        for term in terms_of(f"{first}{second}".lower()):
            compounds[term] = frozenset(terms_of(f"{first} {second}"))
    return compounds
