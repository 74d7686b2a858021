"""What changes in a search when the question or a source is not in English."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from sqlalchemy import exists, select

from brain import inference
from brain.access.transactions import View
from brain.inference.cache import is_cached
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import Keys, Scores
from brain.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, ENGLISH, MULTILINGUAL_RERANKER, settings
from brain.store import tables as t
from brain.text.languages import CHARACTERS_READ, detect_language

PIECES_PER_FOREIGN_WORD = 1.3
WORD_SIGNALS = ("words", "words nearby", "distinct words nearby")
MEANING_SHARE = 0.5
NOT_DOWNLOADED = (
    "The models for languages other than English are not here yet. They are downloaded once (about 1 GB), or by "
    "`brain prepare`. Until then, text in those languages is matched only by its words."
)


@lru_cache(maxsize=64)
def language_of(query: str) -> str:
    """A query is short, so it must also have words that an English vocabulary lacks: "de facto" is no Spanish."""
    words = re.findall(r"[^\W\d_]+", query[:CHARACTERS_READ])
    if inference.embedder(DEFAULT_EMBEDDER).count_tokens(" ".join(words)) < PIECES_PER_FOREIGN_WORD * len(words):
        return ENGLISH
    is_question = query.rstrip().endswith("?")  # whose first word has a capital without being a name
    return detect_language(query[:1].lower() + query[1:] if is_question else query)


def level_word_signals(corpus: Corpus, query: str, keys: Keys, signals: dict[str, Scores]) -> dict[str, Scores]:
    """A passage in another language than the query's shares only names and figures with it, however well it answers.

    So that it can compete with those that do share the words, its meaning stands in for a part of them. It loses
    none that it has, since a query of a word or two may be in its language after all.
    """
    language = language_of(query)
    of_parts = corpus.totals.languages
    is_translated = np.array([of_parts.get(part, ENGLISH) != language for part in (keys >> 32).tolist()])
    levelled = {}
    for name in WORD_SIGNALS:
        blend = (1 - MEANING_SHARE) * signals[name] + MEANING_SHARE * signals["meaning"].clip(0)
        levelled[name] = np.where(is_translated, np.maximum(blend, signals[name]), signals[name])
    return signals | levelled


def lacks_models() -> bool:
    """The reranker is fetched after the embedder."""
    return settings().reranker == DEFAULT_RERANKER and not is_cached(MULTILINGUAL_RERANKER)


def warn_of_download(view: View, query: str) -> Iterator[str]:
    has_foreign_source = select(exists().where(view.permits(t.Part), t.Part.language != ENGLISH))
    if lacks_models() and (language_of(query) != ENGLISH or view.db.scalar(has_foreign_source)):
        yield NOT_DOWNLOADED
