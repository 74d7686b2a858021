"""Which records and versions hold."""

import pytest

from brain.evidence.names import family_of, number_of

POLICY = "# Travel policy\n\nThe hotel limit for staff on business trips is {} euros a night.\n"


def record(day, status, decision):
    return f"# Search\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Decision\n\nProduct search will use {decision}.\n"


@pytest.mark.parametrize(
    ("name", "title", "number"),
    [
        ("0025-use-a-cache.md", "Use a cache", "25"),
        ("0025-use-a-cache.md", "ADR 25: Use a cache", "ADR 25"),
        ("ADR046-ecr.md", "ECR", "ADR 46"),
        ("2025-02-05-minutes.md", "Minutes", "None"),
        ("20250205.md", "1.5 times the rate", "None"),
    ],
)
def test_a_record_goes_by_the_number_in_its_name_or_title(name, title, number):
    assert str(number_of(name, title)) == number


def test_versions_are_one_family_and_a_series_is_not():
    versions = ["Policy.docx", "policy_v2.1.pdf", "Copy%20of%20policy.md", "policy%20(2).md", "archive/policy-FINAL.md"]
    assert len({family_of(f"file:///hr/{name}") for name in versions}) == 1
    series = ["policy.md", "policy-2024.md", "policy-2.md", "uk/policy.md", "policy-review.md"]
    assert len({family_of(f"file:///hr/{name}") for name in series}) == len(series)


def test_only_what_the_caller_can_read_replaces_a_document(brain):
    def notes(query, client=None, **options):
        results = brain.search(query, client, limit=30, **options)
        return {result["uri"].rpartition("/")[2]: result["status_note"] for result in results}

    brain.register(brain.write("0011-a.md", record("2023-04-03", "Accepted", "Solr")))
    brain.register(brain.write("0012-b.md", record("2023-05-03", "Superseded by ADR 19", "Sphinx")))
    brain.register(brain.write("0020-d.md", record("2025-03-01", "Proposed. Supersedes ADR 19.", "Vespa")))
    brain.register(brain.write("policy-v1.md", POLICY.format(140)))
    brain.register(brain.write("policy-v3.md", "# Zebra crossings\n\nPaint them white.\n"))
    brain.register(brain.write("0019-c.md", record("2025-02-10", "Supersedes ADR 0011.", "PostgreSQL")), "/board")
    brain.load(brain.write("policy-v2.md", POLICY.format(190)), "/board")
    ana = brain.user("ana", read="/acme")

    found = notes("product search")
    assert found["0011-a.md"] == found["0012-b.md"] == "superseded by 0019-c.md"
    assert (found["0019-c.md"], found["0020-d.md"]) == (None, "proposed")
    found = notes("hotel limit 140")
    assert (found["policy-v1.md"], found["policy-v2.md"]) == (
        "older version of policy-v2.md",
        "current version, 1 older",
    )
    found = notes("product search", as_of="2024-01-01")
    assert (found["0011-a.md"], found["0012-b.md"]) == (None, None)
    found = notes("product search", ana)
    assert (found["0011-a.md"], found["0012-b.md"], found["policy-v1.md"]) == (None, "superseded", None)
