import pytest

from brain.claims.causes import extract_causes
from brain.graph.causes import is_same_event


@pytest.mark.parametrize(
    ("text", "effect", "cause"),
    [
        ("Checkout failed because the disk was full.", "Checkout failed", "the disk was full"),
        ("The outage was caused by an expired certificate.", "The outage", "an expired certificate"),
        ("Because the disk was full, checkout failed.", "checkout failed", "the disk was full"),
        ("The root cause of the outage was a full disk.", "the outage", "a full disk"),
        ("A full disk led to the outage.", "the outage", "A full disk"),
        ("The push was too large, so we split it into batches.", "we split it into batches", "The push was too large"),
        ("The launch is blocked by the audit.", "The launch", "the audit"),
    ],
)
def test_a_stated_cause_has_its_two_sides(text, effect, cause):
    assert [(each.effect, each.cause) for each in extract_causes(f"Some news. {text}")] == [(effect, cause)]


@pytest.mark.parametrize(
    "text",
    [
        "Did checkout fail because the disk was full?",
        "The outage was not caused by the deploy.",
        "The outage might be due to the deploy.",
        "The queue is so long today.",
        "That is because of this.",
    ],
)
def test_a_question_a_denial_or_a_guess_states_no_cause(text):
    assert list(extract_causes(text)) == []


def test_events_match_by_most_of_their_words():
    assert is_same_event("an expired payment certificate", "The payment certificate expired")
    assert not is_same_event("the checkout outage", "the checkout vendor")
    assert not is_same_event("outage", "the long outage of the search cluster")
