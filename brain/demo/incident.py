"""A checkout outage at the invented company: its cause, two accounts of its length, and a question nobody answered."""

from datetime import UTC, datetime
from pathlib import Path

from brain.demo.writers import write_log, write_pdf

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
