"""The judge on its own, with the real models."""

import io

import docx
import pytest

from brain.claims.stances import is_supported
from brain.retrieval.coverage import is_question
from brain.verify.selection import find_answers
from brain.verify.statements import extract_statements
from brain.verify.verdicts import assess_premises, choose_readings, decide_verdict
from tests.connectors.reading import Reading

LASTED = "The checkout outage lasted 47 minutes."
CAUSED = "The checkout outage was caused by an expired payment certificate."
SHEET = """\
"Results, in thousands of dollars"
Region,Sales 2024,Sales 2025,Margin,Lead
North,"1,234","1,410",12.4%,Platform team
"""


def prose(text):
    return extract_statements(Reading("notes.md", text).passages[0], "Notes")


def document(content, name="notes.md"):
    return [statement for passage in Reading(name, content).passages for statement in extract_statements(passage, "")]


def judge(claim, statements):
    return decide_verdict(
        reading.stance for reading in choose_readings(claim, assess_premises(claim, statements)).values()
    )


@pytest.mark.parametrize(
    ("source", "claim", "verdict"),
    [
        (LASTED, "The checkout outage lasted more than 30 minutes.", "supported"),
        (LASTED, "The checkout outage lasted more than an hour.", "contradicted"),
        (LASTED, "The search outage lasted 10 minutes.", "unknown"),
        (CAUSED, "The outage caused the certificate to expire.", "unknown"),
        ("Team A owns billing.", "Team A owns search.", "unknown"),
        ("Team A owns billing.", "Team B owns billing.", "contradicted"),
        ("The launch is in March.", "The launch is on 3 March 2026.", "unknown"),
        ("The budget is $1.2M.", "The budget is 1.2M euros.", "unknown"),
        ("Proposal: making Ana the owner of billing", "Ana is the owner of billing.", "unknown"),
        ("Regrets:\n\n- Luc Roy (Finance)", "Luc Roy was at the meeting.", "contradicted"),
        ("We moved search to Solr in May.", "Search runs on Solr.", "supported"),
        ("I think the backfill is done.", "The backfill is done.", "unknown"),
        (
            "If we wrote card numbers to Kafka, we would fail the audit.",
            "Card numbers are written to Kafka.",
            "unknown",
        ),
        ("| Plan | Seats |\n|---|---|\n| Basic | 5 |\n| Pro | 20 |", "The Pro plan has 5 seats.", "contradicted"),
        ("| Id | Depot | Rent |\n|-|-|-|\n| 7 | Gdansk | 9,200 |", "The rent in Gdansk is 9k.", "supported"),
        ("| Plan | Seats |\n|-|-|\n| Pro \\| Plus: EU | 20 |", "The Pro Plus plan has 20 seats.", "supported"),
        ("| Team | Budget |\n|-|-|\n| Marketing events | 9 |", "The marketing budget is 50.", "unknown"),
    ],
)
def test_a_sentence_takes_a_side_only_on_the_same_thing(source, claim, verdict):
    assert judge(claim, prose(source)) == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("North sales in 2024 were $1.2M.", "supported"),
        ("North sales in 2025 were $1.2M.", "contradicted"),
        ("North sales in 2025 were over $1.2M.", "supported"),
        ("North sales in 2025 were not $1.2M.", "supported"),
        ("North sales in 2023 were $1.2M.", "unknown"),
        ("The North's margin is 12%.", "supported"),
        ("The margin in the North is 13%.", "contradicted"),
        ("North returns in 2024 were $1.2M.", "unknown"),
        ("South sales in 2024 were $1.2M.", "unknown"),
    ],
)
def test_a_figure_is_checked_against_the_cell_that_it_names(claim, verdict):
    row = Reading("results.csv", SHEET).passages[-1]
    assert judge(claim, extract_statements(row, "results")) == verdict


@pytest.mark.parametrize(
    ("source", "claim", "doubt"),
    [
        ("Ana proposed moving billing to Kafka.", "Billing runs on Kafka.", "proposes"),
        ("Interns get a laptop.", "Interns get a laptop and work from the Oslo office.", "the Oslo office"),
        (LASTED, "The checkout outage cost $900.", "$900"),
        ("Until June the depot shipped by rail.", "The depot ships by rail.", "still is"),
        ("Reisekosten werden nicht erstattet.", "Reisekosten werden erstattet.", "only English"),
    ],
)
def test_what_is_only_proposed_half_true_or_nearby_is_unknown_and_says_why(source, claim, doubt):
    [assessment] = assess_premises(claim, prose(source))
    assert assessment.decide() is None
    assert doubt in assessment.doubt


def test_a_claim_may_take_several_sentences_to_prove():
    said = prose("The depot is in Gdansk. Deliveries come by rail. Parking is free. The depot employs 30 people.")
    assert judge("The Gdansk depot employs 30 people.", said) == "supported"


def test_a_claim_may_rest_on_one_word_from_another_section():
    text = "# Depot\n\n## Place\n\nThe depot is in Gdansk.\n\n## Staff\n\nThe depot employs 30 people."
    assert judge("The Gdansk depot employs 30 people.", document(text)) == "supported"


def test_a_records_context_tells_what_was_so_until_its_decision():
    context = "Search uses the small cache. Invoices are sent by post."
    said = document(f"# 4. Caches\n\n## Context\n\n{context}\n\n## Decision\n\nRemove the small cache of search.")
    assert judge("Search uses the small cache.", said) == "unknown"
    assert judge("Invoices are sent by post.", said) == "supported"


def test_a_reviewers_comment_states_nothing():
    written = docx.Document()
    written.add_comment(written.add_paragraph("The bonus is 10%.").runs, "The bonus is 6%.", author="Ana")
    written.save(content := io.BytesIO())
    assert [statement.text for statement in document(content.getvalue(), "pay.docx")] == ["The bonus is 10%."]


def test_a_quote_supports_only_what_it_says():
    quote = "Checkout was down for 2 hours and 10 minutes."
    assert is_supported("Checkout was down for 130 minutes.", quote)
    assert not is_supported("Checkout was down for 10 minutes.", quote)


def test_an_answer_is_of_the_kind_that_was_asked_for():
    said = prose(f"{CAUSED} {LASTED}")
    assert [answer.text for answer in find_answers("How long did the checkout outage last?", said)] == [LASTED]
    assert find_answers("How much did the checkout outage cost?", said) == []
    asked = ["who owns billing", "Is it done?", "When it rains, the depot closes.", "Do not deploy on Friday"]
    assert list(map(is_question, asked)) == [True, True, False, False]


def test_a_long_cell_states_its_sentences_and_a_header_states_nothing():
    said = prose(f"| Incident | What happened |\n|-|-|\n| Checkout | {'It rained all day. ' * 40}{LASTED} |")
    assert {statement.text for statement in said} == {"It rained all day.", LASTED}
