import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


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
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 720})
    context.set_default_timeout(20_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert faults == []
