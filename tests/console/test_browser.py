"""What admins and reviewers do in the console."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from brain.demo.company import write_company
from tests.console.browsing import Visitor, chromium
from tests.harness import MARCH
from tests.identity_provider import AUDIENCE, CLIENT_ID, CLIENT_SECRET, identity_provider

RULE = "We decided that the refund window is 30 days."
NEW_RULE = "We decided that the refund window is 14 days."
MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, brain):
    visitors = []

    def visit(url=brain.url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [each for visitor in visitors for each in visitor.errors + visitor.refusals] == []


def test_a_grant_changes_what_a_second_user_finds_and_admins_do_not_overwrite_each_other(brain, visit):
    brain.load(brain.write("refunds.md", RULE))
    token = brain.user("ana").token
    admin, ana = visit().enter(brain.owner), visit(**PHONE)
    ana.page.goto(brain.url)
    ana.page.get_by_label("Token").fill(token)
    ana.audit()
    ana.page.keyboard.press("Enter")
    ana.ask("how long is the refund window?")
    expect(ana.main).to_contain_text("Nothing that you may read bears on this")
    expect(ana.page.get_by_role("link", name="Audit")).to_have_count(0)

    def propose_rule():
        admin.page.get_by_role("combobox", name="Who").select_option("user:ana")
        admin.press("Add rule")
        expect(admin.dialog.get_by_role("row").last).to_have_text(re.compile(r"ana\s*gains read\s*/acme"))

    admin.follow("Access", "acme")
    propose_rule()
    admin.audit()
    brain.edit("add_group", name="finance")
    admin.press("Save")
    expect(admin.page.get_by_role("dialog", name="Nothing was saved")).to_be_visible()
    assert (admin.refusals.pop(), brain.owner.get("/policy/who", target="/acme")["decisions"][1:]) == (409, [])
    admin.close_dialog()
    admin.settle()
    propose_rule()
    admin.press("Save")
    expect(admin.main.get_by_role("row", name="user:ana")).to_be_visible()
    admin.audit()
    ana.ask("how long is the refund window?")
    expect(ana.main).to_contain_text(RULE)
    ana.audit()

    admin.page.get_by_role("link", name="Who can read it?").click()
    expect(admin.main.get_by_role("row", name="ana allowed")).to_contain_text("user:ana")
    admin.follow("Groups")
    admin.page.get_by_label("New member").select_option("user:ana")
    admin.press("Add member")
    admin.press("Save")
    expect(admin.page.get_by_role("button", name="Remove user:ana from finance")).to_be_visible()
    admin.follow("People")
    expect(admin.main.get_by_role("row", name="ana")).to_contain_text("everyone, finance")
    admin.follow("Tokens")
    admin.audit()
    admin.press("Revoke ana's token")
    admin.press("Revoke", admin.dialog)
    expect(admin.main.get_by_role("row", name="ana")).to_contain_text("revoked")
    ana.page.get_by_role("link", name="Sources").click()
    expect(ana.page.get_by_role("alert")).to_contain_text("Your session has ended")
    assert set(ana.refusals) == {401}
    ana.refusals.clear()


def test_a_reviewer_settles_a_conflict_and_clears_the_inbox_by_keyboard(brain, visit):
    brain.log("january.jsonl", ("Finance lead", RULE), start=MARCH - timedelta(days=50))
    brain.log("march.jsonl", ("Finance lead", NEW_RULE))
    brain.log("releases.jsonl", ("Lead", "We decided that releases go out on Tuesday."))
    brain.log("cards.jsonl", ("Lead", "Card numbers must never be written to the logs."))
    brain.load(brain.folder)
    reviewer = visit().enter(brain.user("ben", read="/acme", review="/acme"))
    page, keys = reviewer.page, reviewer.page.keyboard

    reviewer.follow("Review", "Conflicts")
    expect(page.locator(".side blockquote")).to_have_text([NEW_RULE, RULE])
    reviewer.audit()
    reviewer.press("Keep this one")
    expect(reviewer.main).to_contain_text("No open conflicts")

    reviewer.follow("Inbox")
    cards = page.get_by_role("article")
    first, second = cards.locator(".statement").all_inner_texts()
    reviewer.audit()
    keys.press("j")
    expect(cards.last).to_be_focused()
    keys.press("r")
    keys.type("a draft\n")
    expect(cards).to_have_count(1)
    keys.press("a")
    expect(reviewer.main).to_contain_text("Nothing waits for review")
    now = {each["statement"]: each["lifecycle"] for each in brain.owner.get("/memories")["memories"]}
    assert (now[first], now.get(second, "rejected"), now[NEW_RULE]) == ("active", "rejected", "active")

    reviewer.follow("Memories")
    page.get_by_role("link", name=NEW_RULE).click()
    expect(page.locator(".timeline")).to_contain_text("by ben")
    expect(page.get_by_role("article").filter(has_text=RULE)).to_contain_text("superseded")
    reviewer.audit()


def test_a_citation_opens_in_each_format_and_the_other_pages_show_the_demo(brain, visit):
    write_company(brain.folder)
    brain.write("torn.pdf", "torn")
    brain.load(brain.folder)
    owner = visit().enter(brain.owner)
    page, dialog = owner.page, owner.dialog
    owner.ask("why did billing move to Kafka, and what does it cost?")

    owner.open_source("billing-review.pdf · page 1")
    expect(dialog.get_by_role("img")).to_have_js_property("naturalHeight", 1800)
    expect(dialog.locator(".page .cited").first).to_be_visible()
    owner.close_dialog()
    owner.open_source("budget.xlsx · Infrastructure")
    expect(dialog.locator("td.cited").first).to_have_text("Kafka cluster for billing")
    expect(dialog.get_by_role("row", name="PostgreSQL").locator("td:not(.cited)").nth(2)).to_have_text("$3,100")
    owner.audit()
    owner.close_dialog()
    owner.open_source("kafka-planning.jsonl · line 3")
    expect(dialog.locator("mark")).to_contain_text("We will use a managed Kafka cluster")
    expect(dialog.locator(".passage:not(.cited)").first).to_contain_text("Plan the move of billing")
    owner.audit()
    owner.close_dialog()

    owner.ask("For how many days must invoice events be kept?", "Answer")
    expect(page.locator(".answer")).to_have_text(re.compile(r"400 days.*\[1]", re.DOTALL))
    owner.audit()

    owner.ask("Invoice events must be kept for 400 days.", "Verify claim")
    expect(page.locator(".verdict")).to_contain_text("supported")
    expect(page.get_by_role("button", name="billing-review.pdf · page 2")).to_be_visible()

    owner.follow("Episodes")
    times = [each["started_at"] for each in brain.owner.get("/episodes")["episodes"]]
    assert [each["started_at"] for each in brain.owner.get("/recent-episodes")["episodes"]] == sorted(times)[::-1]
    owner.audit()
    page.get_by_role("link", name="Plan the move of billing").click()
    expect(page.locator(".graph .center")).to_contain_text("billing")
    expect(page.locator(".edge", has_text="mentions").locator("path").first).to_have_css("stroke-dasharray", "none")
    owner.audit()
    page.locator(".graph").get_by_role("link", name="file budget.xlsx").click()
    expect(page.locator(".edge", has_text="same as").locator("path")).to_have_css("stroke-dasharray", "5px, 4px")

    owner.follow("Sources")
    expect(page.get_by_role("row", name="torn.pdf")).to_contain_text("failed")
    expect(page.locator(".callout", has_text="torn.pdf: it is not a PDF")).to_contain_text("brain forget")
    owner.audit()
    page.get_by_role("row", name="budget.xlsx").get_by_role("link", name="Audit").click()
    expect(page.get_by_role("row", name="excerpt")).to_have_count(1)
    owner.press("Check the chain")
    expect(owner.main).to_contain_text("is intact")
    owner.audit()


def test_markup_in_a_name_a_cell_or_a_memory_stays_text(brain, visit):
    brain.workbook(f"{MARKUP}.xlsx", Fees=[("Item", "Fee"), (f"Refund fee {MARKUP}", 12), ("<b>Postage</b>", 3)])
    brain.log("talk.jsonl", (MARKUP, f"We decided that the refund fee is shown as {MARKUP} on the site."))
    brain.load(brain.folder)
    owner = visit(**PHONE).enter(brain.owner)

    def stays_text(where):
        expect(where.first).to_contain_text(MARKUP)
        expect(owner.page.locator(":is(main, dialog) :is(img, b, script)")).to_have_count(0)

    owner.ask("what is the refund fee?")
    stays_text(owner.main.locator(".statement"))
    owner.open_source(f"{MARKUP}.xlsx")
    stays_text(owner.dialog.get_by_role("heading"))
    stays_text(owner.dialog.locator("td.cited"))
    owner.audit()
    owner.close_dialog()
    for section, shown in {"Review": "article", "Sources": "table"}.items():
        owner.follow(section)
        stays_text(owner.main.locator(shown))
    owner.audit()


def test_signing_in_through_the_provider_and_out_again(brain, visit):
    brain.load(brain.write("refunds.md", RULE))
    brain.edit("add_group", name="staff")
    brain.allow("group:staff", "read", "/acme")
    client = {"oidc_audience": AUDIENCE, "oidc_client_id": CLIENT_ID, "oidc_client_secret": CLIENT_SECRET}
    brain.edit("add_user", name="ana@example.com")
    with identity_provider() as provider, brain.second_api(oidc_issuer=provider.issuer, **client) as url:
        ana = visit(url)
        provider.claims = {"nonce": "of another sign-in"}
        ana.page.goto(f"{url}/#/sources")
        ana.press("Sign in with your company account")
        expect(ana.page.get_by_role("alert")).to_contain_text("belongs to another sign-in")

        provider.claims = {"groups": ["staff"]}
        ana.press("Sign in with your company account")
        expect(ana.main).to_contain_text("refunds.md")
        expect(ana.page.get_by_role("banner")).to_contain_text("ana@example.com")
        assert ana.page.url == f"{url}/#/sources"
        ana.press("Sign out")
        ana.await_title("Sign in")

        ana.page.goto(f"{url}/?code=stolen&state=unasked")
        expect(ana.page.get_by_role("alert")).to_contain_text("began in another browser")
        assert [ana.refusals.pop(), ana.refusals.pop()] == [401, 401]
