from datetime import UTC, datetime

import pytest

from brain.demo.writers import write_pdf
from brain.errors import Invalid
from tests.harness import MARCH
from tests.memory.review.memories import FOURTEEN, THIRTY, agent_of, conflicts, listed, propose, resolve, review

JANUARY = datetime(2026, 1, 10, tzinfo=UTC)
OUTAGE = "The checkout outage was caused by an expired payment certificate."
EXPIRY = "The payment certificate expired because the renewal job was disabled."


def verify(client, claim, **options):
    return client.post("/verify", claim=claim, **options)


def said(evidence):
    return [each["statement"] for each in evidence]


def test_each_verdict_with_its_quotes_causes_gaps_and_stability(brain):
    pages = {"Cause": [OUTAGE], "Impact": ["The checkout outage lasted 47 minutes.", "No orders were lost."]}
    write_pdf(brain.write("report.pdf"), "Incident report", MARCH, pages)
    talk = [
        ("Ana", "Did the outage affect the mobile app? Maybe the warehouse scanners were offline."),
        ("Ben", f"{EXPIRY} The checkout outage lasted two hours. We lost no orders."),
    ]
    brain.log("call.jsonl", *talk)
    brain.load(brain.folder)

    caused = verify(brain.owner, "An expired certificate caused the checkout outage.")
    assert (caused["verdict"], said(caused["supporting"])) == ("supported", [OUTAGE])
    [evidence] = caused["supporting"]
    cited = evidence["citation"]
    assert evidence["authority"] == "document"
    assert brain.owner.post("/inspect", artifact_id=cited["artifact_id"], locator=cited["locator"]) == cited
    assert [link["reason"] for link in caused["paths"][0] if link["observed"]] == [OUTAGE, EXPIRY]
    assert {link["kind"] for link in caused["inferred"]} == {"same_as"}
    assert [(each["name"], each["verdict"]) for each in caused["stability"]["pivots"]] == [("report.pdf", "unknown")]

    lost = verify(brain.owner, "Orders were lost.")
    assert (lost["verdict"], lost["stability"]["stable"]) == ("contradicted", True)
    length = brain.call_tool("brain_verify", claim="The checkout outage lasted 120 minutes.").structured_content
    assert (length["verdict"], length["supporting"][0]["authority"]) == ("disputed", "transcript")
    cost = verify(brain.owner, "The checkout outage cost $40,000 in refunds.")
    assert (cost["verdict"], cost["missing"]["parts"]) == ("unknown", ["cost $40,000 in refunds"])
    assert "$40,000" in cost["reason"]
    assert "checkout outage" in cost["closest"][0]["statement"]
    for guess in ("The outage affected the mobile app.", "The warehouse scanners were offline."):
        assert verify(brain.owner, guess)["verdict"] == "unknown"

    assert said(verify(brain.owner, "Why did the certificate expire?")["supporting"])[0] == EXPIRY
    assert verify(brain.owner, "Who runs the checkout vendor?")["verdict"] == "unknown"
    assert brain.pack("Who runs the checkout vendor?")["abstained"]
    assert verify(brain.user("ana", read="/other"), OUTAGE)["verdict"] == "unknown"
    with pytest.raises(Invalid, match="claim"):
        verify(brain.owner, "long " * 300)

    shown = brain.cli("verify", "The checkout outage lasted 47 minutes.").stdout
    assert shown.startswith("DISPUTED")
    assert "limit of steps" not in shown
    assert "Against\n  - The checkout outage lasted two hours.\n    call.jsonl, line 2 | transcript | Ben" in shown

    (brain.folder / "report.pdf").unlink()
    gone = verify(brain.owner, OUTAGE)
    assert (gone["verdict"], [each["uri"] for each in gone["missing"]["sources"]]) == ("unknown", [cited["uri"]])


def test_a_number_is_checked_against_its_cell(brain):
    rows = [("Team", "Budget", "Spent"), ("Marketing", 1_200_000, 800_000), ("Research", 800_000, 450_000)]
    brain.load(brain.workbook("plan.xlsx", Teams=rows))
    right = verify(brain.owner, "The marketing budget is 1.2M.")
    assert (right["verdict"], right["supporting"][0]["citation"]["locator"]["range"]) == ("supported", "A2:C2")
    assert said(right["supporting"]) == ["Marketing | Budget: 1200000"]
    assert verify(brain.owner, "The marketing budget is 800k.")["verdict"] == "contradicted"
    assert verify(brain.owner, "The legal budget is 1.2M.")["verdict"] == "unknown"


def test_the_verdict_changes_with_time_and_with_review(brain):
    brain.log("january.jsonl", ("Ana", "We decided that the refund window is 30 days."), start=JANUARY)
    brain.log("march.jsonl", ("Ana", "We decided that the refund window is 14 days."))
    brain.load(brain.folder)
    assert verify(brain.owner, THIRTY)["verdict"] == "disputed"
    assert verify(brain.owner, THIRTY, when="2025-12-01")["verdict"] == "unknown"

    [conflict] = conflicts(brain.owner)
    newer = conflict["memories"][0]
    resolve(brain.owner, conflict, keep=newer["id"], reason="the policy changed")
    now, then = verify(brain.owner, THIRTY), verify(brain.owner, THIRTY, when="2026-02-01")
    assert (now["verdict"], now["superseded"][0]["replaced_by"]) == ("contradicted", [newer["statement"]])
    assert (then["verdict"], then["supporting"][0]["until"][:10]) == ("supported", "2026-03-04")
    assert said(then["later"]) == [newer["statement"]]

    review(brain.owner, "retract", *listed(brain.owner))
    retracted = verify(brain.owner, FOURTEEN)
    assert (retracted["supporting"], retracted["discounted"][0]["caution"]) == ([], "retracted")


def test_a_proposal_counts_only_once_it_is_approved(brain):
    proposal = propose(agent_of(brain.owner), THIRTY)
    waiting = verify(brain.owner, THIRTY)
    assert (waiting["verdict"], said(waiting["discounted"])) == ("unknown", [THIRTY])
    review(brain.owner, "approve", proposal)
    assert [each["authority"] for each in verify(brain.owner, THIRTY)["supporting"]] == ["agent"]


def test_a_record_counts_only_while_it_is_in_force(brain):
    records = {
        "0004-search.md": ("Accepted", "Product search uses Solr."),
        "0005-search-again.md": ("Accepted. Supersedes ADR 4.", "The cluster is closed down."),
        "0006-mail.md": ("Proposed", "Invoices are sent by Postmark."),
    }
    for name, (status, decision) in records.items():
        brain.write(name, f"# {name[3]}. Record\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
    brain.load(brain.folder)
    old, proposed = (verify(brain.owner, records[name][1]) for name in ("0004-search.md", "0006-mail.md"))
    assert (old["verdict"], old["reason"]) == ("unknown", "The evidence on it no longer holds.")
    assert old["superseded"][0]["caution"] == "superseded by 0005-search-again.md"
    assert (proposed["verdict"], proposed["discounted"][0]["caution"]) == ("unknown", "proposed")


def test_a_row_that_settles_nothing_is_shown_as_the_closest_evidence(brain):
    rows = "Supplier,Category,Amount\nNorthwind,Software,7462\nContoso,Cleaning,310\n"
    brain.load(brain.write("payments.csv", rows))
    report = verify(brain.owner, "We paid Northwind an amount of 7,462 for software on 30 January 2018.")
    assert report["verdict"] == "unknown"
    assert [evidence["citation"]["locator"] for evidence in report["closest"]] == [{"rows": [2, 2]}]
