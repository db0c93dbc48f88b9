import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import forebay

PATIENCE_MS = 30_000

# Or Chromium calls home. Playwright adds the other such flags.
FLAGS = ["--disable-gpu", "--disable-quic"]


# Not for the session: while Playwright runs, this thread has an event loop.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "the console's tests need chromium on the PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        contextlib.closing(playwright.chromium.launch(executable_path=chromium, args=FLAGS)) as it,
    ):
        yield it


@pytest.fixture
def listener():
    with contextlib.closing(forebay.serve(listen="127.0.0.1:0")) as serving:
        yield serving


@pytest.fixture
def open_pool(sqlite):
    """Opens pools, by default on SQLite. All pools close with the test, the console's too."""
    earlier = forebay.pools()
    yield lambda name, target=sqlite, **options: forebay.Pool(
        target.connection_string(), name=name, **options
    )
    for name, pool in forebay.pools().items():
        if name not in earlier:
            pool.close(timeout=0)


@pytest.fixture
def page(browser, listener):
    """A blank tab. A script error, a breach of the page's policy or an outside request fails."""
    faults = []

    def on_message(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith(listener.url) or listener.token in request.url:
            faults.append(request.url)

    with contextlib.closing(browser.new_context()) as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", on_message)
        tab.on("request", on_request)
        yield tab
    assert faults == []


@pytest.fixture
def visit(page, listener):
    """Signs in, and follows these links."""

    def follow(*links):
        page.goto(listener.console_url)
        for link in links:
            page.get_by_role("link", name=link, exact=True).first.click()

    return follow
