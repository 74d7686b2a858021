"""Which reranker scores a text. All give logits on the scale of BRAIN_RERANKER, and the first that applies is used.

1. The server at BRAIN_RERANKING_URL, if it answers and the text's part is within BRAIN_LLM_CEILING.
2. The multilingual reranker, if the query or the part is not English and BRAIN_RERANKER is the default.
3. BRAIN_RERANKER.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy.orm import object_session

from brain import inference
from brain.access.ceiling import sendable_scopes
from brain.errors import Unavailable
from brain.inference.downloads import obtain
from brain.inference.endpoints import EndpointReranker
from brain.inference.scales import scale_multilingual, scale_reranker
from brain.retrieval.languages import language_of
from brain.settings import DEFAULT_RERANKER, ENGLISH, MULTILINGUAL_RERANKER, settings
from brain.store import tables as t

_threads = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="rerank")


def score_texts(query: str, texts: Sequence[str], parts: Sequence[t.Part | None]) -> list[float]:
    """A text with no part is never sent to a server."""
    scores = _score_on_server(query, texts, parts)
    rest = [place for place in range(len(texts)) if place not in scores]
    is_foreign_query = language_of(query) != ENGLISH
    are_foreign = [is_foreign_query or _is_foreign(parts[place]) for place in rest]
    local = _threads.map(_score_here, [query] * len(rest), [texts[place] for place in rest], are_foreign)
    scores |= zip(rest, local, strict=True)
    return [scores[place] for place in range(len(texts))]


def _is_foreign(part: t.Part | None) -> bool:
    return part is not None and part.language != ENGLISH


def _score_here(query: str, text: str, is_foreign: bool) -> float:
    if is_foreign and settings().reranker == DEFAULT_RERANKER and obtain(MULTILINGUAL_RERANKER):
        return scale_multilingual(inference.Reranker(MULTILINGUAL_RERANKER).score(query, text))
    return inference.reranker().score(query, text)


def _score_on_server(query: str, texts: Sequence[str], parts: Sequence[t.Part | None]) -> dict[int, float]:
    """By their places among the texts."""
    if not (url := settings().reranking_url):
        return {}
    if not (places := [place for place, part in enumerate(parts) if part and _may_be_sent(part)]):
        return {}
    try:
        model = scale_reranker(EndpointReranker(url, settings().reranking_model), settings().reranker)
        return dict(zip(places, model.score_texts(query, [texts[place] for place in places]), strict=True))
    except Unavailable:
        return {}


def _may_be_sent(part: t.Part) -> bool:
    return part.scope_id in sendable_scopes(object_session(part))
