"""What reviewers do in the console."""

from datetime import timedelta

from playwright.sync_api import expect

from tests.harness import MARCH, eventually

RULE = "We decided that the refund window is 30 days."
NEW_RULE = "We decided that the refund window is 14 days."
MEETING = [
    "We decided that releases go out on Tuesday.",
    "Card numbers must never be written to the logs.",
    "We decided to rent a depot in Gdansk.",
    "We decided that invoices are sent as PDF files.",
]


def test_a_reviewer_settles_a_conflict_and_clears_the_inbox_by_keyboard_and_by_document(brain, visit):
    brain.log("january.jsonl", ("Finance lead", RULE), start=MARCH - timedelta(days=50))
    brain.log("march.jsonl", ("Finance lead", NEW_RULE))
    brain.log("meeting.jsonl", *(("Lead", sentence) for sentence in MEETING))
    brain.load(brain.folder)
    ben = brain.user("ben", review="/acme")
    reviewer = visit().enter(ben)
    page, keys, cards = reviewer.page, reviewer.page.keyboard, reviewer.page.get_by_role("article")

    def listed(lifecycle):
        return {memory["statement"] for memory in ben.get("/memories", lifecycle=lifecycle)["memories"]} - {NEW_RULE}

    reviewer.follow("Review")
    expect(reviewer.main).to_contain_text("You may review /acme but not read it")
    brain.allow("user:ben", "read", "/acme")
    reviewer.follow("Conflicts")
    expect(page.locator(".side blockquote")).to_have_text([NEW_RULE, RULE])
    reviewer.audit()
    reviewer.press("Keep this one")
    keys.type("the board changed it\n")
    expect(reviewer.main).to_contain_text("No open conflicts")

    reviewer.follow("Inbox")
    first, second, third, fourth = cards.locator(".statement").all_inner_texts()
    reviewer.audit()
    delayed = []
    page.route("**/memories/review", lambda route: delayed.append(route), times=1)
    keys.type("jaRa qu")  # approve the second, and begin to reject the third before the server has answered
    with page.expect_response("**/memories/review"):
        eventually(lambda: page.title() and delayed)[0].continue_()
    keys.type("arrel\n")
    expect(cards.locator(".statement")).to_have_text([first, fourth])
    expect(cards.last).to_be_focused()
    keys.press("h")
    reviewer.await_title(fourth)
    assert (listed("active"), listed("rejected")) == ({second}, {third})
    page.go_back()
    expect(cards.last).to_be_focused()
    keys.type("au")
    expect(cards.last).to_be_focused()

    reviewer.follow("Memories")
    page.get_by_label("State").select_option("rejected")
    reviewer.press("Find")
    expect(cards.locator(".statement")).to_have_text([third])
    reviewer.click(third)
    expect(page.locator(".timeline")).to_contain_text("A quarrel")
    reviewer.press("Undo my verdict")
    expect(page.locator(".timeline")).to_contain_text("Undone by ben")

    reviewer.follow("Review", "Documents")
    expect(page.get_by_role("row").last).to_contain_text("3")
    reviewer.click("meeting.jsonl")
    reviewer.press("Reject all 3")
    keys.type("a draft\n")
    expect(reviewer.main).to_contain_text("That is all from this document")
    keys.press("u")
    reviewer.press("Approve all 3")
    keys.press("Enter")
    reviewer.follow("Memories")
    assert listed("active") == {first, second, third, fourth}
    reviewer.click(NEW_RULE)
    expect(page.locator(".timeline")).to_contain_text("The board changed it")
    expect(cards.filter(has_text=RULE)).to_contain_text("superseded")
    reviewer.audit()
