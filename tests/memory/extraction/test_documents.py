from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.memory.extraction.sources import extract
from brain.memory.replacements import is_reworded
from tests.episodes.logs import HERON, passages_of

RECORD = """# 7. Queue for billing

## Status

{status}

## Context

Billing runs nightly. We need to replay events after an outage.

## Decision

We discussed three queues. We will use
**Kafka** for billing events.
"""


MINUTES = """# Allotment society meetings

## 6 May 2025

Present: Ines, Olu, Wen

- Water butts
  - Olu wondered whether the old ones could be patched.
  - The committee agreed to buy four new butts.
  - Wen will order the butts by Friday.
- Could the gate be painted green?

## 1 April 2025

The chair thanked everyone for coming.

**Actions**

- [ ] Ines to renew the insurance
- [x] Olu to mend the gate
"""

POSTMORTEM = """# Postmortem: label printing outage

## Summary

On 4 March 2025 no parcel labels could be printed for two hours.

## Root cause

The print server ran out of memory after a driver upgrade.

## Timeline

- 09:10 Ines looks at the dashboard

## Action items

| Action | Owner | Due |
|---|---|---|
| Alert on memory use | Platform | 14 March |
"""

POLICY = """# Cycle scheme

We love bicycles, and half of us ride to work. It is a lovely way to start the day, whatever the weather is doing.

Employees may borrow up to £1,500 for a bicycle. The loan must be repaid within 12 months. For example, you must repay
£100 a month on a loan of £1,200. Receipts should be sent to Finance within 30 days.

The shed behind the office was built in 2019, and has a fine view of the canal. Many people keep a spare coat there,
and somebody once left a canoe. The ride along the towpath is very pretty in the autumn. Enjoy the ride!
"""


def drafts(name, text, title="Notes", written=None):
    return extract(passages_of(name, text), pytest.fail, title=title, written=written)


def test_minutes_give_decisions_and_actions_with_their_topics_and_dates():
    found = drafts("minutes.md", MINUTES, "Allotment society meetings")
    assert [(draft.type, draft.statement.split("society ")[-1], f"{draft.time:%d %b}") for draft in found] == [
        ("decision", "meetings > Water butts: The committee agreed to buy four new butts.", "06 May"),
        ("task", "meetings > Water butts: Wen will order the butts by Friday (2025-05-09).", "06 May"),
        ("task", "To do: Ines to renew the insurance.", "01 Apr"),
        ("outcome", "meetings: Done: Olu to mend the gate.", "01 Apr"),
    ]


def test_an_instruction_that_is_nobodys_task_gives_nothing():
    steps = "- Sign up to the mailing list.\n- Review the agenda before you join.\n- Create a folder for your notes.\n"
    assert drafts("a.md", f"# Settling in\n\n{HERON * 10}\n\n## Actions\n\n{steps}", "Settling in") == []
    for filler in ("", HERON * 4):
        minutes = f"{MINUTES}\n### Keep in touch\n\n{filler}\n\n{steps}"
        assert len(drafts("a.md", minutes, "Allotment society meetings")) == 4


def test_a_postmortem_gives_what_happened_the_cause_and_the_follow_ups():
    title = "Postmortem: label printing outage"
    what, cause, action = drafts("outage.md", POSTMORTEM, title, datetime(2025, 3, 10, tzinfo=UTC))
    assert (what.type, what.time.day) == ("incident", 4)
    assert cause.statement == f"{title}: The print server ran out of memory after a driver upgrade."
    assert action.statement == f"{title}: Action: Alert on memory use (Owner: Platform; Due: 14 March)."
    assert (cause.type, action.type) == ("incident", "task")


def test_an_undated_postmortem_dates_from_its_timeline():
    found = drafts("outage.md", POSTMORTEM.replace("- 09:10", "- 2025-03-03 23:10"), "Postmortem")
    assert [draft.time.day for draft in found if "print server" in draft.statement] == [3]


def test_a_policy_gives_its_rules_with_their_subject_and_not_its_examples():
    assert [draft.statement.removeprefix("Cycle scheme: ") for draft in drafts("a.md", POLICY, "Cycle scheme")] == [
        "Employees may borrow up to £1,500 for a bicycle.",
        "The loan must be repaid within 12 months.",
        "Receipts should be sent to Finance within 30 days.",
    ]


@pytest.mark.parametrize("heading", ["Example", "Template", "Options considered", "Option 2: the north"])
def test_examples_and_options_give_nothing(heading):
    assert drafts("a.md", f"# Moving\n\n## {heading}\n\nWe will move the depot to Hull.\n") == []


@pytest.mark.parametrize(
    ("new", "inherits"),
    [
        ("Depot meeting > Lease: We decided to renew it tomorrow (2025-03-12).", True),
        ("We decided to renew [the lease] tomorrow.", True),
        ("Lease: We decided not to renew it tomorrow.", False),
        ("Nobody says that we decided to renew it tomorrow.", False),
    ],
)
def test_a_statement_that_is_only_completed_inherits_its_review(new, inherits):
    assert is_reworded("We decided to renew it tomorrow.", new) is inherits


@pytest.mark.parametrize(
    ("status", "shown", "kind"),
    [
        ("Accepted", "accepted", "decision"),
        ("Superseded by [Queues again](0009-queues.md)", "superseded by Queues again", "decision"),
        ("Rejected", "rejected", "fact"),
    ],
)
def test_a_record_gives_its_decision_reason_and_status(status, shown, kind):
    [draft] = drafts("0007.md", RECORD.format(status=status))
    reason = "We need to replay events after an outage"
    assert draft.statement == f"Queue for billing ({shown}): We will use Kafka for billing events; context: {reason}."
    assert (draft.type, draft.because, draft.cites) == (kind, reason, (2, 0, 1))


def test_a_long_decision_is_shortened_and_keeps_its_status():
    text = RECORD.format(status="Superseded").replace("billing events", f"billing events ({'and so on ' * 30})")
    assert drafts("0007.md", text)[0].statement.startswith("Queue for billing (superseded): We will use Kafka for")


def test_a_record_may_state_its_status_in_front_matter():
    text = (
        "---\nstatus: deprecated\n---\n# Queue\n## Decision Outcome\nChosen option: Kafka, because it replays events.\n"
    )
    [draft] = drafts("queue.md", text)
    assert draft.statement == "Queue (deprecated): Chosen option: Kafka, because it replays events."
    assert draft.because == "it replays events"


def test_front_matter_states_no_rule():
    front = "---\nsummary: Loans must be repaid within 6 months\n---\n"
    assert [draft for draft in drafts("a.md", front + POLICY, "Cycle scheme") if "6 months" in draft.statement] == []


def test_a_note_gives_what_it_states_plainly():
    text = (
        f"{HERON} Revenue is up 4%. We decided to close the Leeds office.\n\n- [ ] Tell the landlord\n- [x] Pack up\n"
    )
    assert [draft.statement for draft in drafts("note.md", text)] == [
        "We decided to close the Leeds office.",
        "To do: Tell the landlord.",
    ]


def test_a_rulebook_does_not_flood_the_brain():
    rules = "".join(f"# Rule {n}\nStaff must file form {n} within {n} days. We must keep growing.\n" for n in range(60))
    found = drafts("handbook.md", rules + "# Last\nDecision: the office closes on Fridays.")
    assert [draft.type for draft in found] == ["constraint"] * 3 + ["decision"]


def test_a_table_row_gives_only_a_plain_decision_or_task():
    table = "Item,Note,Decision\nBilling,Totals must match,Move billing to Kafka\nFax,Rarely used,None\n"
    assert [draft.statement for draft in drafts("plan.csv", table)] == ["Decision: Move billing to Kafka."]


def test_what_is_commented_or_struck_out_gives_nothing():
    assert drafts("a.md", "<!--\nWe decided to move the depot.\n-->\n\n- ~~We decided to sell the van.~~\n") == []


def test_a_subject_may_begin_as_the_name_of_an_example_does():
    [draft] = drafts("a.md", "# Sample retention\n\nBlood samples must be kept for 30 days.\n")
    assert draft.statement == "Blood samples must be kept for 30 days."


PIECES = st.sampled_from(
    [
        *(
            "\n# ",
            "\n## Decision\n",
            "\n## Root cause\n",
            "\n## Status\n",
            "\n## 1 May 2025\n",
            "\n\n",
            "\n- ",
            "\n  - ",
        ),
        *("[ ] ", "Decision: ", "It ", "we will ship it tomorrow", "Okay, so ", "must ", ":", ". ", "**", "x" * 150),
        "\n| Action | Owner |\n|---|---|\n| Call the bank | Ana |\n",
    ]
)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join))
def test_any_document_gives_short_statements_that_cite_its_passages(text):
    passages = passages_of("a.md", f"{HERON}\n\n{text}".replace("\0", ""))
    for draft in extract(passages, pytest.fail, title="A title", written=datetime(2025, 5, 2, tzinfo=UTC), threshold=0):
        assert 0 < len(draft.statement) <= 300
        assert set(draft.cites) <= set(range(len(passages)))
