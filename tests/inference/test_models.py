from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest

from brain.errors import Unavailable
from brain.inference import Entailer, Reranker, embedder, entailer, judge, network, reranker
from brain.inference.models import unit
from brain.settings import settings
from tests.harness import OTHER_EMBEDDER

BERLIN = "How many people live in Berlin?"


def test_the_reranker_gives_the_scores_on_its_model_card():
    population = "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers."
    assert reranker().score(BERLIN, population) == pytest.approx(8.607, abs=0.2)
    assert reranker().score(BERLIN, "Berlin is well known for its museums.") == pytest.approx(-4.320, abs=0.3)


def test_embeddings_give_the_similarities_in_the_sentence_transformers_quickstart():
    model = embedder(OTHER_EMBEDDER)
    lovely = model.embed_query("The weather is lovely today.")
    sunny, stadium = model.embed_passage("It's so sunny outside!"), model.embed_passage("He drove to the stadium.")
    assert [lovely @ sunny, lovely @ stadium, sunny @ stadium] == pytest.approx([0.6660, 0.1046, 0.1411], abs=0.025)


def test_only_a_model_that_needs_prefixes_gets_them():
    plain = embedder(OTHER_EMBEDDER)
    assert np.array_equal(plain.embed_query(BERLIN), plain.embed_passage(BERLIN))
    assert not np.array_equal(embedder().embed_query(BERLIN), embedder().embed_passage(BERLIN))


def test_a_question_is_nearest_to_its_answer():
    query = embedder().embed_query("who may approve expenses?")
    answer, other = map(embedder().embed_passage, ["Managers sign off on spending.", "The build runs every night."])
    assert query @ answer > query @ other


@pytest.mark.parametrize("text", ["", "[SEP] \ud83d \x00", "word " * 200_000], ids=["empty", "odd", "long"])
def test_any_text_has_a_unit_vector_and_a_score(text):
    vector = embedder().embed_passage(text)
    assert (vector.dtype, vector.shape) == (np.float32, (384,))
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert np.isfinite(reranker().score(text, text))


def run_anew(text):
    return unit(network.Network(settings().embedder).run(f"query: {text}").mean(axis=0))


def test_the_graph_for_a_gpu_gives_nearly_the_same_vectors(monkeypatch):
    usual = embedder().embed_query(BERLIN)
    monkeypatch.setattr(network, "GPU_PROVIDER", "CPUExecutionProvider")
    in_floats = run_anew(BERLIN)
    assert in_floats @ usual > 0.995
    assert not np.array_equal(in_floats, usual)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_cannot_be_used_changes_nothing(monkeypatch):
    usual = embedder().embed_query(BERLIN)
    monkeypatch.setattr(network, "GPU_PROVIDER", "MIGraphXExecutionProvider")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [network.GPU_PROVIDER])
    assert np.array_equal(run_anew(BERLIN), usual)


def test_tokens_are_counted_past_the_window_and_special_tokens_stay_text():
    assert embedder().count_tokens("word " * 2000) == 2000
    assert embedder().count_tokens("[SEP]") == 3


def test_a_vector_does_not_depend_on_what_else_is_running():
    texts = [f"Invoice {number} is overdue. " * number for number in range(1, 9)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(embedder().embed_passage, texts))
    assert np.array_equal(together, [embedder().embed_passage(text) for text in texts])


@pytest.mark.parametrize(
    ("hypothesis", "label"),
    [
        ("A man eats something", "entailment"),
        ("Nobody is eating", "contradiction"),
        ("A man is celebrating his birthday with pizza", "neutral"),
    ],
)
def test_the_entailer_tells_its_labels_apart(hypothesis, label):
    judgement = entailer().judge("A man is eating pizza", hypothesis)
    assert getattr(judgement, label) > 0.8
    assert sum(judgement) == pytest.approx(1)


def test_a_model_of_the_wrong_kind_is_refused():
    with pytest.raises(Unavailable, match="not an embedding model"):
        embedder(settings().reranker)
    with pytest.raises(Unavailable, match="not a reranker"):
        Reranker(settings().embedder)
    with pytest.raises(Unavailable, match="does not judge entailment"):
        Entailer(settings().reranker)


FAR_APART = "Ana owns billing. " + "The depot opened in spring, and its rent is reviewed every second year. " * 10


@pytest.mark.parametrize(
    ("premise", "hypothesis", "original"),
    [
        (
            "I first thought that I liked the movie, but upon second thought it was actually disappointing.",
            "The movie was good.",
            (0.066, 0.761, 0.173),
        ),
        ("Ana proposed moving billing to Kafka.", "Billing runs on Kafka.", (0.627, 0.043, 0.330)),
    ],
)
def test_the_judge_gives_the_probabilities_that_it_gives_in_pytorch(premise, hypothesis, original):
    assert judge().judge(premise, hypothesis) == pytest.approx(original, abs=0.08)


def test_the_judge_reads_words_that_are_far_apart():
    assert judge().judge(FAR_APART, "Billing is owned by Ana.").entailment > 0.95
