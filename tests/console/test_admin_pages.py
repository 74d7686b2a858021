"""What admins do in the console, and how people come and go."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.console.browsing import PHONE
from tests.identity_provider import AUDIENCE, CLIENT_ID, CLIENT_SECRET, identity_provider
from tests.sources.servers import Reply
from tests.workspace import TOKEN

RULE = "We decided that the refund window is 30 days."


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
        expect(admin.dialog.get_by_role("row").last).to_have_text(
            re.compile(r"ana\s*gains read up to internal\s*/acme")
        )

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


def test_a_preview_tells_the_whole_effect_to_those_who_may_know_it_and_audit_finds_a_sealed_file(brain, visit):
    brain.load(brain.write("refunds.md", RULE))
    brain.load(brain.write("salaries.md", "The heron is paid in fish."), "/acme/hr")
    ana, _ = brain.user("ana", read="/acme"), brain.user("ben", admin="/")
    brain.edit("add_group", name="leavers")
    brain.edit("add_member", group="leavers", member="user:ben")

    reader = visit(**PHONE).enter(ana)
    reader.follow("Access")
    expect(reader.main.get_by_role("navigation", name="Access").get_by_role("link")).to_have_text(["Spaces", "Tokens"])
    expect(reader.main.get_by_role("button")).to_have_text(["Add rule", "Add space"])
    reader.page.get_by_label("Who").fill("group:leavers")
    reader.press("Add rule")
    expect(reader.dialog).to_contain_text("allow group:leavers read /users/ana")
    expect(reader.dialog).not_to_contain_text("ben")

    admin = visit().enter(brain.owner)
    page, dialog = admin.page, admin.dialog
    admin.follow("Access", "hr")
    page.get_by_label("Effect").select_option("deny")
    page.get_by_role("combobox", name="Who").select_option("user:owner")
    page.get_by_label("Action").select_option("admin")
    admin.press("Add rule")
    expect(page.get_by_role("alert")).to_contain_text("ask another admin")
    assert admin.refusals.pop() == 400
    admin.press("Seal")
    expect(dialog).to_contain_text("your own access (read, write, review); to get it back")
    expect(dialog.get_by_role("row", name="ana")).to_contain_text("loses read up to internal")
    expect(dialog).not_to_contain_text("Remove")
    admin.press("Seal /acme/hr", dialog)
    expect(page.get_by_role("button", name="Unseal")).to_be_visible()
    admin.follow("People")
    expect(page.get_by_role("button", name="Disable: owner")).to_have_count(0)
    admin.press("Disable: ana")
    expect(dialog).to_contain_text("revokes their 1 token")
    expect(dialog.get_by_role("button", name="Disable ana")).to_be_visible()
    admin.close_dialog()
    page.goto(f"{brain.url}/#/access/why?user=ana&target=/acme/rh")
    expect(admin.main).to_contain_text("no such space as /acme/rh")

    admin.follow("Audit")
    expect(page.get_by_role("row", name="register").last).to_contain_text("refunds.md")
    expect(admin.main).not_to_contain_text("salaries")
    today = datetime.now(UTC).date()
    page.get_by_label("File name").fill("salaries.md")
    page.get_by_label("To", exact=True).fill(str(today))
    admin.press("Filter")
    expect(page.get_by_role("row", name="register")).to_have_text([re.compile("A file in /acme/hr")])
    page.get_by_label("To", exact=True).fill(str(today - timedelta(days=2)))
    admin.press("Filter")
    expect(admin.main).to_contain_text("No entry matches")

    other_tab = reader.page.context.new_page()
    other_tab.goto(brain.url)
    other_tab.get_by_role("button", name="Sign out").click()
    reader.await_title("Sign in")
    expect(reader.page.locator("body")).not_to_contain_text("/users/ana")


def test_an_admin_connects_a_service_watches_it_sync_and_reads_it(brain, visit, slack):
    slack.add_channel("billing", ["ann"], "How long is the refund window?", RULE)
    admin = visit(**PHONE).enter(brain.owner)
    page, dialog, card = admin.page, admin.dialog, admin.page.get_by_role("article")
    admin.click("connect a service")
    admin.press("Connect a service")
    page.get_by_label("Address").fill(slack.server.url)
    page.get_by_label("Into the space").fill("/acme/chat")
    dialog.get_by_label("Token").fill("expired")
    admin.press("Connect and sync")
    expect(dialog.get_by_role("alert")).to_contain_text("was not connected")
    assert admin.refusals.pop() == 400
    admin.audit()
    dialog.get_by_label("Token").fill(TOKEN)
    admin.press("Connect and sync")
    expect(card).to_contain_text(re.compile("synced1 of 1 item read.*0 of 3 accounts"))
    admin.audit()

    admin.click("Accounts")
    admin.press("Link Ann")
    dialog.get_by_label("User").select_option("owner")
    admin.press("Save")
    expect(page.get_by_role("row", name="Ann")).to_contain_text("owner")
    admin.follow("Ask")
    admin.ask("how long is the refund window?")
    admin.open_source("billing")
    expect(dialog.locator("mark").last).to_have_text(RULE)
    expect(dialog.get_by_role("link")).to_have_attribute("href", re.compile("https://oak.slack.com/archives/billing"))
    admin.close_dialog()

    admin.follow("Sources", "Connections")
    slack.fault = lambda _: Reply({"ok": False, "error": "token_revoked"})
    admin.press("Sync now")
    expect(card).to_contain_text("To mend it: brain connect slack")
    slack.fault = None
    admin.press("New token")
    page.keyboard.type(f"{TOKEN}\n")
    expect(card.locator(".badge")).to_have_text("synced")
    admin.press("Disconnect")
    admin.press("Disconnect", dialog)
    expect(admin.main).to_contain_text("No connections yet")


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
