import json

from tests.ingest.states import HERON, RULE, sql


def failures(client):
    report = client.post("/evaluate")
    failed = {check["name"]: check["failures"] for check in report["checks"] if check["failed"]}
    assert report["passed"] == (not failed)
    return failed


def test_each_check_passes_on_a_sound_brain_and_fails_on_its_own_fault(brain):
    brain.register(brain.write("copied.md", "Copied on request."), snapshot=True)
    heron = brain.register(brain.write("heron.md", HERON), "/other")[0]["id"]
    brain.workbook("book.xlsx", Costs=[("Item", "Cost"), ("Kafka", 4200)])
    brain.register(brain.folder / "book.xlsx")
    rule = brain.load(path := brain.write("rule.md", RULE))
    [memory] = brain.owner.get("/memories")["memories"]
    brain.owner.post("/memories", statement="Deploys are on Tuesday.", space="/acme")
    outsider = brain.user("ana", read="/other")
    report = brain.owner.post("/evaluate")
    assert report["passed"]
    assert [(each["name"], each["checked"]) for each in report["checks"][:3]] == [
        ("locators", 5),
        ("memories", 2),
        ("copies", 5),
    ]

    path.write_text(RULE.replace("30", "14"))
    found = failures(brain.owner)
    assert {name: [each["id"] for each in found[name]] for name in found} == {
        "locators": [rule],
        "memories": [memory["id"]],
    }
    assert failures(outsider) == {}
    brain.understand()
    assert failures(brain.owner) == {}

    sql(f"INSERT INTO chunks VALUES ('{heron}', 'digest', 'bytes')")
    sql("UPDATE ledger SET event = 'nothing' WHERE position = 2")
    found = failures(brain.owner)
    assert [each["id"] for each in found["copies"]] == [heron]
    assert [each["reason"] for each in found["ledger"]] == ["entry 2 has been edited"]
    assert failures(outsider).keys() == {"copies"}
    assert "The ledger verifies: FAILED" in brain.cli("evaluate", status=1).stdout


def test_recall_is_measured_on_the_users_own_questions(brain):
    brain.write("docs/heron.md", HERON)
    brain.write("docs/refund policy.md", RULE)
    brain.load(brain.folder / "docs")
    asked = [
        {"question": "How long do refunds take?", "source": "refund policy.md", "quote": "30 DAYS"},
        {"question": "Where was the heron?", "quote": "by the sea"},
    ]
    file = brain.write("questions.jsonl", "\r\n".join(map(json.dumps, asked)).encode("utf-16"))
    recall = brain.cli_json("evaluate", "--questions", file)["recall"]
    assert (recall["recall"], [each["rank"] for each in recall["questions"]]) == (0.5, [1, None])
    file.write_text('\n{"question": "Why?"}')
    assert "line 2" in brain.cli("evaluate", "--questions", file, status=2).stderr
