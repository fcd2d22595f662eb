import pytest
from playwright.sync_api import expect, sync_playwright

from inkgate.console.viewer import COOKIE
from support.console import login_of, served
from support.programs import program

DESKTOP = {"width": 1280, "height": 800}

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """A page in a browser of its own. A script's error fails the test."""
    contexts, trouble = [], []

    def at(url, **options):
        contexts.append(browser.new_context(base_url=url, **{"viewport": DESKTOP} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "console", lambda line: "Security Policy" in line.text and trouble.append(line.text)
        )
        return page

    yield at
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def console(counter):
    with served(counter.store) as url:
        yield url


@pytest.fixture
def page_of(counter, console, new_page):
    """Logged in to the counter's console, at these sites or as an administrator."""

    def operator(name, *sites, **options):
        page, secret = new_page(console, **options), login_of(counter.store, name, *sites)
        page.context.add_cookies([{"name": COOKIE, "value": secret, "url": console}])
        return page

    return operator
