import shutil

import pytest
from pages import User, write_page

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
SMALL_LAPTOP = {"width": 1366, "height": 640}  # what a browser leaves of 1366x768


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        pytest.skip("the page is tested in a real browser, and there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file offline, in a fresh profile. Any script error or request fails the test."""
    context = browser.new_context(offline=True, viewport=SMALL_LAPTOP)
    context.set_default_timeout(20_000)
    faults = []

    def new_tab():
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        return page

    first = new_tab()

    def open_file(path, in_new_tab=False):
        page = new_tab() if in_new_tab else first
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert [fault for fault in faults if "ERR_FILE_NOT_FOUND" not in str(fault)] == []


@pytest.fixture
def user_of(visit, tmp_path):
    """Writes a scripted page, as `write_page` does, and opens it."""
    return lambda *given, **job: User(visit(write_page(tmp_path / "take.html", *given, **job)))
