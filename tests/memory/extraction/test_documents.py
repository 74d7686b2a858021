import pytest

from brain.memory.extraction.sources import extract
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


def drafts(name, text):
    return extract(passages_of(name, text), pytest.fail, title="Notes")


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
