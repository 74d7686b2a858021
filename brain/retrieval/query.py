"""What a query asks for: its terms, other words for them, and the phrases, documents and times that it names."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, pairwise
from typing import Self

from sqlalchemy import Select, any_, bindparam, func, select

from brain.index.abbreviations import Abbreviation
from brain.retrieval.corpus import Corpus
from brain.retrieval.glossary import find_glosses
from brain.retrieval.named import Mention, find_mentions
from brain.retrieval.postings import load_postings
from brain.retrieval.spelling import Correction, find_corrections
from brain.retrieval.times import End, find_end
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import Integers
from brain.store.statements import built_once
from brain.text.terms import terms_of
from connectors.text.dates import find_period
from policies.facts import Classification

RELATED_WEIGHT = 0.7
MOST_TERMS = 64
MOST_PHRASES = 3

_QUOTED = re.compile(r'["\u201c\u201e\u00ab\u300c]([^"\u201c\u201d\u00bb\u300d\n]{1,200})["\u201c\u201d\u00bb\u300d]')
_IDENTIFIER = re.compile(r"\b[A-Za-z]{2,10}-\d{3,12}\b|\b[A-Za-z](?:\+\+|#(?!\d))")
_ASKS_FOR_SUMMARY = "say tell show give read open summarize summarise summary explain decide decision document file"


@dataclass(frozen=True, slots=True)
class Query:
    asked: str
    text: str
    """What the models are shown: the query, with what is meant by each of its `explained` phrases."""
    own: frozenset[int]
    explained: frozenset[int]
    """Those of its own terms that a glossary explains, that are a slip in a name, or that name a document."""
    weights: dict[int, float]
    """Its own terms, and at a lower weight, those of the other words for them."""
    compounds: dict[int, frozenset[int]]
    """Two adjacent words run together, as file names have them, and the terms of the two."""
    period: tuple[datetime, datetime] | None
    end: End | None
    quoted: list[str]
    identifiers: list[str]
    mentions: list[Mention]
    wants_summary: bool
    """It names a document, and asks nothing more than what that says."""
    corrections: list[Correction]

    @classmethod
    def of(cls, corpus: Corpus, text: str) -> Self:
        own = dict.fromkeys(islice(terms_of(text), MOST_TERMS), 1.0)
        compounds = _compounds(text)
        load_postings(corpus, own.keys() | compounds)  # in one statement, for the corrections and the ranking
        glosses = find_glosses(corpus.view, text)
        mentions = find_mentions(corpus, text)
        corrections = find_corrections(corpus, _QUOTED.sub(" ", text))
        names = [correction for correction in corrections if correction.is_name]

        other_words = [phrase for gloss in glosses for phrase in gloss.synonyms + gloss.related]
        other_words += [correction.meant for correction in corrections]
        explained = [gloss.phrase for gloss in glosses] + [mention.words for mention in mentions]
        explained += [name.typed for name in names]
        only_names = " ".join([*(mention.words for mention in mentions), _ASKS_FOR_SUMMARY])
        wants_summary = bool(mentions) and own.keys() <= terms_of(only_names).keys()
        if wants_summary:
            explained.append(_ASKS_FOR_SUMMARY)
        related = list(terms_of(" ".join(other_words)))
        for abbreviation in _find_abbreviations(corpus, own):
            related += [abbreviation.short, *sorted(abbreviation.long)]

        shown = [gloss for gloss in glosses if gloss.synonyms and _may_be_shown(gloss.classification)]
        meanings = [(gloss.phrase, gloss.synonyms[0]) for gloss in shown]
        if not settings().has_model_server or corpus.view.scopes <= corpus.view.rights.sendable:
            sole = [mention for mention in mentions if len(mention.artifacts) == 1]
            meanings += [(name.typed, name.meant) for name in names]
            meanings += [(mention.words, mention.artifacts[0].title) for mention in sole]
        return cls(
            asked=text,
            text=_with_meanings(text, meanings),
            own=frozenset(own),
            explained=frozenset(terms_of(" ".join(explained))),
            weights=dict.fromkeys(related[:MOST_TERMS], RELATED_WEIGHT) | own,
            compounds=compounds,
            period=find_period(text),
            end=find_end(text),
            quoted=[phrase for phrase in _QUOTED.findall(text) if any(map(str.isalnum, phrase))],
            identifiers=[] if mentions else _IDENTIFIER.findall(_QUOTED.sub(" ", text)),
            mentions=mentions,
            wants_summary=wants_summary,
            corrections=names,
        )

    @property
    def phrases(self) -> list[str]:
        """What should be found exactly as it was typed."""
        return list(dict.fromkeys([*self.quoted, *self.identifiers]))[:MOST_PHRASES]


def _find_abbreviations(corpus: Corpus, terms: Collection[int]) -> list[Abbreviation]:
    """Those of which `terms` hold either form. Where documents disagree on a short form, the most usual one wins."""
    rows = corpus.view.db.execute(_select_abbreviations(corpus), {"terms": sorted(terms)})
    usage = Counter({(short, tuple(long)): count for short, long, count in rows})
    rarest_first = sorted(usage, key=lambda forms: (usage[forms], forms))
    return [Abbreviation(short, frozenset(long)) for short, long in dict(rarest_first).items()]


@built_once
def _select_abbreviations(corpus: Corpus) -> Select[int, list[int], int]:
    row, terms = t.Abbreviation, bindparam("terms", type_=Integers())
    is_used = (row.short == any_(terms)) | row.long.overlap(terms) & row.long.contained_by(terms)
    return select(row.short, row.long, func.count()).where(is_used, corpus.holds(row)).group_by(row.short, row.long)


def _may_be_shown(classification: Classification) -> bool:
    """A query's text goes to the models' servers, if there are any, so it takes no words from above their ceiling."""
    return not settings().has_model_server or classification in settings().sendable


def _with_meanings(text: str, meanings: list[tuple[str, str]]) -> str:
    for phrase, meaning in meanings:
        words = r"\W+".join(map(re.escape, phrase.split()))
        if found := re.search(rf"(?<!\w){words}s?(?!\w)", text, re.IGNORECASE):
            text = f"{text[: found.end()]} ({meaning}){text[found.end() :]}"
    return text


def _compounds(text: str) -> dict[int, frozenset[int]]:
    compounds = {}
    for first, second in islice(pairwise(re.findall(r"[^\W\d_]+", text)), MOST_TERMS):
        for term in terms_of(f"{first}{second}".lower()):
            compounds[term] = frozenset(terms_of(f"{first} {second}"))
    return compounds
