import pytest

from brain.episodes.entities import find_entities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see `internal/gitproto/push.go:53`.", {("file", "push.go")}),
        ("The numbers are in Q3-forecast.xlsx.", {("file", "Q3-forecast.xlsx")}),
        ("OPS-12 and PR #94", {("ticket", "OPS-12"), ("ticket", "#94")}),
        ("https://example.org/shop/api/issues/7", {("ticket", "#7")}),
        ("Pushed as commit `85aba74b`.", {("commit", "85aba74")}),
        ("who reverted 85aba74?", {("commit", "85aba74")}),
        ("the billing service, or billing-service", {("service", "billing")}),
        ("Project Atlas lives in the git-sync repo", {("project", "atlas"), ("project", "git-sync")}),
    ],
)
def test_names_are_found_and_normalized(text, expected):
    assert find_entities(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "UTF-8, SHA-256, COVID-19 and FY-2024",
        "Node.js calls response.json() at 5 p.m., e.g. on example.com",
        "Revenue was 12345678, and we are #1",
        "color: #333; background: #a1b2c3d4",
        "id 0cd46975-a945-4e8b-b0fa-f6cf392e38b2",
        "self-service for the customer service team and the Project Manager",
    ],
)
def test_lookalikes_are_left_out(text):
    assert find_entities(text) == set()
