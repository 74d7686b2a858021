"""Nothing that a user can reach is missing from the manual, and none of its links is broken."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from brain.api.routes import ROUTES
from brain.cli import app
from brain.mcp.tools import TOOLS
from brain.settings import Settings

PROJECT = Path(__file__).parent.parent
PAGES = {path: path.read_text() for path in sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])}
REFERENCE = PAGES[PROJECT / "docs/reference.md"]


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{prefix}{name} ") if hasattr(command, "commands") else [f"{prefix}{name}"]


def test_every_command_route_and_tool_is_in_the_reference():
    wanted = [
        *(f"`{command}`" for command in commands(get_command(app))),
        *(f"`{route.method} {route.path}`" for route in ROUTES),
        *(f"`{tool.name}`" for tool in TOOLS),
    ]
    assert {"`memory list`", "`POST /context`", "`brain_context`"} <= set(wanted)
    assert [each for each in wanted if each not in REFERENCE] == []


def test_every_setting_is_documented():
    page = PAGES[PROJECT / "docs/reference/settings.md"]
    assert [name for name in Settings.model_fields if f"`BRAIN_{name.upper()}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        file = (page.parent / target).resolve() if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_links_to_every_page():
    readme = PROJECT / "README.md"
    names = [page.relative_to(PROJECT) for page in PAGES if page != readme]
    assert [name for name in names if f"]({name})" not in PAGES[readme]] == []
