"""A real browser. Every test also fails on a console error, or a request to another host."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PATIENCE_MS = 60_000


# Not for the whole session: Playwright keeps an event loop running in the thread.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no `chromium` on PATH. On Debian: apt-get install chromium")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def open_page(browser):
    """Gives a page on a service, with the options of a browser context."""
    contexts, faults = [], []

    def open_page(service, **options):
        def check_host(request):
            if urlsplit(request.url.removeprefix("blob:")).netloc not in ("", own_host):
                faults.append(f"a request to {request.url}")

        own_host = urlsplit(service.url).netloc
        contexts.append(context := browser.new_context(base_url=service.url, **options))
        context.set_default_timeout(_PATIENCE_MS)
        context.on("request", check_host)
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        context.on("weberror", lambda raised: faults.append(str(raised.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(open_page, service):
    return open_page(service)
