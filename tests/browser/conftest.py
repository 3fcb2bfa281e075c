import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import Visitor

expect.set_options(timeout=30_000)


# No wider than a module: while Playwright runs, this thread can start no other asyncio loop.
@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    assert program, "these tests need Chromium on PATH; `make test` provides it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(chromium, team):
    """Gives a person a browser of their own, logged in by a new link. No page may log an error."""
    visitors = []

    def visit(name=None, **options):
        visitors.append(visitor := Visitor(chromium.new_context(**options)))
        visitor.name = name or team.site.admin.name
        visitor.log_in(team.helix.call("person.invite", name=visitor.name)["link"])
        return visitor

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
