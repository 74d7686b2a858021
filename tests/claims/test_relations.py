import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.claims.parsing import find_clashes, parse_sentence
from brain.claims.relations import relate


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It costs $1.2M.", "It costs 1,200,000 dollars."),
        ("It costs €2.5m.", "It costs EUR 2,500,000."),
        ("It lasts half a year.", "It lasts six months."),
        ("It waits 120s.", "It waits two minutes."),
        ("We meet quarterly.", "We meet every three months."),
        ("It is twenty-five percent.", "It is 25%."),
        ("There are three hundred and five seats.", "There are 305 seats."),
        ("It ends on 1 March 2026.", "It ends on 2026-03-01."),
        ("It ends on Sept. 3rd.", "It ends on the third of September."),
        ("It opens at 2:30 pm.", "It opens at 14:30."),
        ("We ship on Fridays.", "We ship on friday."),
        ("It holds 2 GB.", "It holds 2000MB."),
        ("It is due in Q3.", "It is due in the third quarter."),
    ],
)
def test_one_value_written_two_ways(one, other):
    assert len(parse_sentence(one).values) == 1
    assert parse_sentence(one).values == parse_sentence(other).values


def test_what_is_a_clash_a_name_and_a_denial():
    def clash(one, other):
        return bool(find_clashes(parse_sentence(one), parse_sentence(other)))

    assert all([clash("5 business days", "5 days"), clash("$5", "€5"), clash("-5 degrees", "5 degrees")])
    assert not any([clash("in February", "on February 10"), clash("$5", "5 days"), clash("You may go.", "in June")])
    assert parse_sentence("Staff in the US use S3 and GitHub.").names == {"us", "s3", "github"}
    assert [parse_sentence(text).negated for text in ("It doesn't renew.", "It is not signed until it is read.")] == [
        True,
        False,
    ]


@given(st.text(st.sampled_from("0123456789,.:-$%٣² "), max_size=12), st.sampled_from(["May ", "a ", "two ", "in ", ""]))
def test_any_text_can_be_read(digits, word):
    assert parse_sentence(f"{word}{digits} days {word}{digits}").masked


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Drafts are kept for 21 days.", "We retain drafts for three weeks.", "same"),
        ("Drafts are kept for 21 days.", "We retain drafts for two weeks.", "conflict"),
        ("Guests can edit pages.", "Guests cannot edit pages.", "conflict"),
        ("Prices in the EU include tax of 20%.", "Prices in the US include tax of 7%.", "new"),
        ("The editor supports Rust.", "The editor supports Zig.", "new"),
    ],
)
def test_relations_are_the_same_either_way_round(one, other, relation):
    assert relate(one, other) == relate(other, one) == relation


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ana reports to Ben.", "Ben reports to Ana."),
        ("The fee rises from 5% to 10%.", "The fee rises from 10% to 5%."),
        ("Orders over $50 ship free.", "Orders under $50 ship free."),
        ("We migrate from MySQL to Postgres.", "We migrate from Postgres to MySQL."),
        ("Staging backups are encrypted.", "Production backups are encrypted."),
        ("Use port 8080 for the proxy.", "Use port 8081 for the proxy."),
        ("Reviews happen before the merge.", "Reviews happen after the merge."),
    ],
)
def test_near_misses_are_never_merged(one, other):
    assert relate(one, other) != "same"


@pytest.mark.parametrize("wary", [False, True])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Decision: keep logs for 30 days.", "Decision: keep backups for 30 days."),
        ("Decision: review the Q3 budget.", "Decision: approve the Q3 budget."),
        ("Decision: upgrade staging on Thursday.", "Decision: upgrade production on Thursday."),
        ("We decided that support answers within 4 hours.", "We decided that sales answers within 4 hours."),
        ("Rule: passwords have at least 12 characters.", "Rule: usernames have at least 12 characters."),
        ("Refunds take 5 days.", "Card refunds take 5 days."),
        ("Teachers grade students every term.", "Teachers are graded by students every term."),
        ("Decision: forward alerts from email to chat.", "Decision: forward alerts to email from chat."),
        ("Decision: engineering briefs sales on Mondays.", "We agreed that on Mondays sales briefs engineering."),
    ],
)
def test_a_shared_value_or_label_is_not_sameness(one, other, wary):
    assert relate(one, other, wary=wary) != "same"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Decision: delete drafts after 21 days.", "Decision: remove drafts after three weeks."),
        ("Teachers grade students every term.", "Students are graded by teachers every term."),
        ("Decision: forward alerts from email to chat.", "Alerts are forwarded to chat from email."),
    ],
)
def test_a_synonym_or_another_order_is_still_the_same(one, other):
    assert relate(one, other, wary=True) == "same"
