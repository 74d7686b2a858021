"""What readers do in the console."""

import re

from playwright.sync_api import expect

from brain.demo.company import write_company
from brain.evidence.places import MOST_PASSAGES
from tests.console.browsing import PHONE
from tests.harness import eventually

MARKUP = "<img src=x onerror=alert(1)>"
REFUNDS = "Refunds are paid within 30 days of the return."


def test_a_first_visit_leads_to_answers_whose_citations_open_and_the_other_pages_show_the_demo(brain, visit):
    write_company(brain.folder)
    brain.write("torn.pdf", "torn")
    owner = visit(timezone_id="America/Los_Angeles").enter(brain.owner)
    page, dialog = owner.page, owner.dialog
    page.get_by_label("Folder on the").fill(str(brain.folder))
    owner.audit()
    owner.press("Add and read")
    expect(owner.main).to_contain_text("Ask in plain words")
    owner.ask("why did billing move to Kafka, and what does it cost?")
    expect(page.locator(".coverage")).to_contain_text("answered")
    expect(page.get_by_role("article").filter(has_text="billing-review.pdf").first).to_contain_text("Mar 2, 2026")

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
    page.get_by_label("Question, task or claim").fill("Invoice events must be kept for 30 days.")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("contradicted")

    page.get_by_label("As of").fill("2026-03-04")
    owner.ask("how is Kafka hosted for billing?")
    printed = brain.cli_json("context", "how is Kafka hosted for billing?", "--as-of", "2026-03-04")
    assert page.locator("details pre").text_content() == printed["text"]

    owner.follow("Episodes")
    times = [each["started_at"] for each in brain.owner.get("/episodes")["episodes"]]
    assert [each["started_at"] for each in brain.owner.get("/recent-episodes")["episodes"]] == sorted(times)[::-1]
    owner.audit()
    page.get_by_role("link", name="Plan the move of billing").click()
    expect(page.locator(".graph .center")).to_contain_text("billing")
    expect(page.locator(".badge").first).to_have_text("partial")
    expect(page.locator(".edge", has_text="mentions").locator("path").first).to_have_css("stroke-dasharray", "none")
    owner.audit()
    page.locator(".graph").get_by_role("link", name="file budget.xlsx").click()
    expect(page.locator(".edge", has_text="same as").locator("path")).to_have_css("stroke-dasharray", "5px, 4px")
    page.locator(".graph").get_by_role("link", name="artifact budget.xlsx").click()
    owner.click("Infrastructure")
    page.get_by_label("One SELECT").fill(
        'SELECT Owner, sum("Monthly cost") AS "2026" FROM t GROUP BY 1 ORDER BY 2 DESC'
    )
    owner.press("Run")
    expect(page.get_by_role("row").nth(1)).to_have_text("Payments4200")
    expect(page.locator(".later .cite")).to_have_text("budget.xlsx · Infrastructure!A3:D7")
    owner.audit()
    owner.follow("Browse")
    owner.click("billing-review.pdf")
    owner.press("Constraints")
    expect(dialog.get_by_role("img", name="Page 2")).to_be_visible()
    owner.close_dialog()
    owner.audit()

    owner.follow("Files")
    expect(page.get_by_role("row", name="torn.pdf")).to_contain_text("failed")
    expect(page.locator(".callout", has_text="torn.pdf: it is not a PDF")).to_contain_text("brain forget")
    owner.audit()
    page.get_by_role("row", name="budget.xlsx").get_by_role("link", name="Audit").click()
    expect(page.get_by_role("row", name="excerpt")).to_have_count(1)
    owner.press("Check the chain")
    expect(owner.main).to_contain_text("is intact")
    owner.audit()


def test_a_citation_follows_its_text_and_a_page_keeps_its_place(brain, visit):
    steps = "".join(f"{number}. Check the seal of parcel {number}.\n" for number in range(1, 13))
    terms = brain.write("terms.md", f"# Refunds\n\n{REFUNDS}\n\n# Parcels\n\nTo return a parcel:\n{steps}")
    long_named = brain.write(f"{'unbroken' * 25}.md", "The heron stood by the lake.")
    brain.log("long.jsonl", ("user", "Run the whole build."), *(("tool", f"ok {n}") for n in range(MOST_PASSAGES + 9)))
    brain.load(brain.folder)
    brain.owner.post("/glossary", entries=[f"term {n:03} = phrase {n}" for n in range(130)], space="/acme")
    owner = visit(**PHONE).enter(brain.owner)
    page, dialog = owner.page, owner.dialog

    owner.ask("what are the steps to return a parcel?")
    quote = page.locator("blockquote", has_text="parcel 12")
    assert quote.evaluate("quote => quote.scrollHeight == quote.clientHeight")
    owner.ask("when are refunds paid?")
    terms.write_text(f"# Cards\n\nWe take every card.\n\n# Refunds\n\nKeep the receipt. {REFUNDS}\n")
    brain.understand()
    owner.open_source("terms.md · line 3")
    expect(dialog.locator("mark")).to_have_text([REFUNDS])
    expect(dialog).to_contain_text("This text was at line 3")
    page.reload()
    expect(dialog.get_by_role("heading", level=2)).to_have_text("terms.md · line 7")
    terms.write_text("# Refunds\n\nRefunds are paid within 14 days of the return.\n")
    brain.understand()
    page.reload()
    expect(dialog).to_contain_text("The cited text is gone from terms.md")
    assert owner.refusals.pop() == 404
    owner.close_dialog()
    assert "anchor" not in page.url

    owner.follow("Episodes")
    owner.open_source("long.jsonl")
    owner.press("Read on")
    expect(dialog.locator("mark")).to_have_count(MOST_PASSAGES + 10)
    owner.close_dialog()

    long_named.unlink()
    owner.follow("Sources")
    page.get_by_label("State").select_option("missing")
    owner.press("Filter")
    [missing] = brain.owner.get("/artifacts", name="unbroken")["artifacts"]
    expect(page.locator("tbody tr")).to_have_text([re.compile(f"{re.escape(str(long_named))}{missing['id']}")])
    assert page.locator(".scroll").evaluate("table => table.scrollWidth == table.clientWidth")
    owner.audit()

    owner.follow("Glossary")
    owner.press("Show more")
    last = page.get_by_role("button", name="Remove term 129")
    last.scroll_into_view_if_needed()
    eventually(lambda: page.evaluate("history.state?.top === scrollY"))
    page.reload()
    expect(last).to_be_in_viewport()
    page.evaluate("location.hash = '#/ask'")
    owner.await_title("Ask")
    page.go_back()
    expect(last).to_be_in_viewport()
    last.click()
    owner.press("Remove", dialog)
    expect(last).to_have_count(0)
    page.get_by_label("Entry").fill("PTO = paid time off")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first).to_contain_text("PTO = paid time off")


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
