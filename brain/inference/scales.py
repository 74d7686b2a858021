"""Put one model's scores on another's scale, so that texts which different models scored can be ranked together.

Both score the same few questions against answers and against other texts. A straight line then takes the first model's
two means to the second's. The texts are fixed, so nothing in a brain has any say in a scale.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from brain.errors import Unavailable
from brain.inference.endpoints import EndpointReranker, to_logit
from brain.inference.models import Reranker, Vector

SAMPLES = {
    "How many days of leave do I get?": "Full-time staff have 28 days of paid holiday a year, plus public holidays.",
    "Who approves a new laptop?": "Requests for equipment go to your line manager, who signs off up to $2,000.",
    "Why did checkout go down?": "An expired certificate on the payment gateway caused the outage of the checkout.",
    "Which database did we choose?": "We decided to move to PostgreSQL, because the team already knows how to run it.",
    "When are invoices paid?": "Suppliers are paid on the last Friday of the month after their invoice arrives.",
    "What is the limit for hotels?": "On business trips, accommodation is reimbursed up to 150 euros for each night.",
    "How do I reset my password?": "If you are locked out, open the sign-in page and ask for a recovery link by mail.",
    "Where is the fire assembly point?": "When the alarm sounds, leave by the stairs and gather in the north car park.",
    "How much did sales grow?": "Revenue rose by 12% in the third quarter, mostly from new customers in Spain.",
    "How long are logs kept?": "Application logs are deleted after 90 days, and audit records after seven years.",
    "Who chairs the safety committee?": "The head of operations leads the committee on safety, which meets monthly.",
    "Can I work from abroad?": "Employees may work remotely from another country for up to four weeks in a year.",
}


class Scale(NamedTuple):
    slope: float = 1
    offset: float = 0

    def apply(self, score: float) -> float:
        return self.slope * score + self.offset


# Percentiles of the two built-in rerankers' logits on the same pairs, as `benchmarks/reranker_scale.py` prints them.
MULTILINGUAL_LOGITS = (-10.0, -8.3, -6.5, -3.9, 2.2, 6.5, 10.8)
DEFAULT_LOGITS = (-11.4, -11.2, -10.6, -5.9, 4.1, 6.6, 8.4)


def scale_multilingual(logit: float) -> float:
    """The default reranker's logit that is as rare as this one of the multilingual reranker."""
    return float(np.interp(logit, MULTILINGUAL_LOGITS, DEFAULT_LOGITS))


class Embeds(Protocol):
    name: str

    def embed_query(self, text: str) -> Vector: ...

    def embed_passage(self, text: str) -> Vector: ...


class _Means(NamedTuple):
    answers: float
    others: float


_similarities: dict[str, _Means] = {}


def similarity_scale(model: Embeds, reference: Embeds) -> Scale:
    if model.name == reference.name:
        return Scale()
    return _fit(_mean_similarities(model), _mean_similarities(reference))


def _mean_similarities(model: Embeds) -> _Means:
    if model.name not in _similarities:
        questions = np.array([model.embed_query(question) for question in SAMPLES])
        answers = np.array([model.embed_passage(answer) for answer in SAMPLES.values()])
        _similarities[model.name] = _means(questions @ answers.T)
    return _similarities[model.name]


@dataclass(frozen=True)
class ScaledReranker:
    endpoint: EndpointReranker
    as_logit: Callable[[float], float]
    scale: Scale

    def score_texts(self, query: str, texts: list[str]) -> list[float]:
        return [self.scale.apply(self.as_logit(score)) for score in self.endpoint.score_texts(query, texts)]


@cache
def scale_reranker(endpoint: EndpointReranker, reference: str) -> ScaledReranker:
    answers = list(SAMPLES.values())
    theirs = np.array([endpoint.score_texts(question, answers) for question in SAMPLES])
    as_logit = to_logit if theirs.min() >= 0 and theirs.max() <= 1 else float
    ours = np.array([[Reranker(reference).score(question, answer) for answer in answers] for question in SAMPLES])
    return ScaledReranker(endpoint, as_logit, _fit(_means(np.vectorize(as_logit)(theirs)), _means(ours)))


def _means(scores: NDArray[np.floating]) -> _Means:
    """Of each question's scores for all the answers."""
    is_answer = np.eye(len(scores), dtype=bool)
    return _Means(float(scores[is_answer].mean()), float(scores[~is_answer].mean()))


def _fit(model: _Means, reference: _Means) -> Scale:
    if model.answers <= model.others:
        raise Unavailable("The model does not score answers above unrelated texts.")
    slope = (reference.answers - reference.others) / (model.answers - model.others)
    return Scale(slope, reference.others - slope * model.others)
