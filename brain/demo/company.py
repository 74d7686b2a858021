"""Larkspur Freight, which does not exist: its move to Kafka, and a checkout outage whose length is disputed."""

from datetime import UTC, datetime
from pathlib import Path

from brain.demo.writers import write_log, write_pdf, write_workbook

QUESTION = "why did billing move to Kafka, and what does it cost?"

BUDGET: dict[str, list[tuple[object, ...]]] = {
    "Infrastructure": [
        ("Infrastructure budget 2026",),
        (),
        ("Service", "Owner", "Monthly cost", "Yearly cost"),
        ("Kafka cluster for billing", "Payments", 4200, 50400),
        ("PostgreSQL", "Platform", 3100, 37200),
        ("Route planning API", "Logistics", 1850, 22200),
        ("Object storage", "Platform", 640, 7680),
    ],
    "Depots": [
        ("Depot rent 2026",),
        (),
        ("Depot", "Monthly rent"),
        ("Rotterdam", 18500),
        ("Gdansk", 9200),
    ],
}

REVIEW = {
    "Summary": [
        "Billing sends each invoice to the ledger, to the tax service and to the customer. Until March it did so "
        "through RabbitMQ, which forgets a message once it has been delivered.",
        "We decided to move billing to Kafka because invoices must be replayed after an outage, and RabbitMQ cannot "
        "replay them.",
    ],
    "Constraints": [
        "Invoice events must be kept for 400 days to satisfy the auditors.",
        "Card numbers must never be written to a Kafka topic.",
    ],
}

PLANNING = [
    ("Payments lead", "Plan the move of billing from RabbitMQ to Kafka. What are our options for hosting it?"),
    ("assistant", "We could run Kafka ourselves or use a managed cluster. Running it ourselves needs someone on call."),
    (
        "Payments lead",
        "We will use a managed Kafka cluster for billing, because the team is too small to be on call for brokers.",
    ),
    ("assistant", "I added the billing producer in producer.py and its costs to budget.xlsx. The tests pass."),
    ("Payments lead", "The backfill of 2025 invoices into Kafka is not done."),
]

RELEASES = [
    ("Platform lead", "When should releases go out, now that the depots work on Saturdays?"),
    ("Logistics lead", "Mondays are our busiest day for route planning."),
    ("Platform lead", "We decided that releases go out on Tuesday mornings."),
    ("Logistics lead", "We must never deploy the route planner during a depot's loading window."),
]


def write_company(folder: Path) -> None:
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    write_workbook(folder / "budget.xlsx", BUDGET, number_format='"$"#,##0')
    write_pdf(folder / "billing-review.pdf", "Billing architecture review", datetime(2026, 3, 2, tzinfo=UTC), REVIEW)
    write_log(folder / "logs" / "kafka-planning.jsonl", datetime(2026, 3, 4, 9, tzinfo=UTC), PLANNING)
    write_log(folder / "logs" / "release-meeting.jsonl", datetime(2026, 4, 7, 14, tzinfo=UTC), RELEASES)


CLAIMS = (
    "An expired certificate caused the checkout outage.",
    "The checkout outage lasted 47 minutes.",
    "Who runs the checkout vendor?",
)

REPORT = {
    "Cause": ["The checkout outage was caused by an expired payment certificate."],
    "Impact": ["The checkout outage lasted 47 minutes.", "No bookings were lost."],
}

CALL = [
    ("Platform lead", "What did you find out about the certificate?"),
    ("Payments lead", "The payment certificate expired because the renewal job was disabled."),
    ("Support lead", "The checkout outage lasted two hours."),
    ("Platform lead", "We need to add an alert for certificates that are about to expire."),
]


def write_incident(folder: Path) -> None:
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    write_pdf(folder / "incident-report.pdf", "Incident report", datetime(2026, 5, 12, tzinfo=UTC), REPORT)
    write_log(folder / "logs" / "incident-call.jsonl", datetime(2026, 5, 13, 10, tzinfo=UTC), CALL)
