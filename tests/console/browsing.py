"""Use the console in Chromium, and hold every page to no console errors and no serious accessibility faults."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error, expect, sync_playwright

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
PATIENCE = 60_000
PHONE = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}
SERIOUS_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact)).map(({id, nodes}) => [id, nodes[0].html])"""


@contextmanager
def chromium():
    """The one on PATH, or else Playwright's own."""
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        try:
            flags = [*FLAGS.split(), "--disable-sync"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        except Error as error:
            if "Executable doesn't exist" in error.message and not os.environ.get("CI"):
                pytest.skip("there is no Chromium")
            raise
        yield browser
        browser.close()


class Visitor:
    """One person's browser. `refusals` are the HTTP errors that it has met, and `errors` all other complaints."""

    def __init__(self, browser, url, **options):
        self.url, self.errors, self.refusals = url, [], []
        self.page = browser.new_context(**options).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or self.errors.append(sent.url))
        self.main, self.dialog = self.page.get_by_role("main"), self.page.get_by_role("dialog")

    def enter(self, client):
        self.page.goto(self.url + client.request("POST", "/console/links")["path"])
        self.await_title("Ask")
        return self

    def await_title(self, title):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(title)

    def follow(self, *names):
        """Click these links in turn."""
        for name in names:
            link = self.page.get_by_role("link", name=name, exact=True).first
            link.click()
            expect(link).to_have_attribute("aria-current", "page")

    def click(self, name):
        """A link that leads to another page."""
        self.main.get_by_role("link", name=name).first.click()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).first.click()

    def ask(self, text, button="Get context"):
        self.page.get_by_label("Question, task or claim").fill(text)
        with self.page.expect_response(lambda reply: reply.url.endswith(("/context", "/verify", "/ask/stream"))):
            self.press(button)
        self.settle()

    def open_source(self, name):
        self.press(name, self.main)
        expect(self.dialog).to_be_visible()
        self.settle()

    def close_dialog(self):
        self.page.keyboard.press("Escape")
        expect(self.page.locator("dialog")).to_have_count(0)

    def settle(self):
        expect(self.page.locator("[aria-busy]")).to_have_count(0)

    def audit(self):
        """The page as it stands is accessible, and does not scroll sideways."""
        self.settle()
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        assert self.page.evaluate(SERIOUS_VIOLATIONS) == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def _note(self, message):
        if status := message.text.partition("the server responded with a status of ")[2]:
            self.refusals.append(int(status[:3]))
        elif message.type in ("error", "warning"):
            self.errors.append(message.text)
