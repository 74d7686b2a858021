import pytest

from tests.console.browsing import Visitor, chromium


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
