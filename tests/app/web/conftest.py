import contextlib
import shutil
import threading
from urllib.parse import urljoin

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from rocline.app.web.server import create_server, listen
from rocline.app.web.site import to_site

import support


@contextlib.contextmanager
def running(port=0, **settings):
    """The real server on a loopback port of its own; gives its address."""
    with listen(port) as listener:
        server, address = (
            create_server(to_site(**settings)),
            f"http://127.0.0.1:{listener.getsockname()[1]}/",
        )
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start_server():
    return running


@pytest.fixture(scope="package")
def address():
    with running() as address:
        yield address


@pytest.fixture(scope="package")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    support.require(path, "Chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser, address):
    """Opens pages, and fails the test on a script error or a request to any other server."""
    contexts, faults = [], []

    def open_page(link=address, *, width=1360, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        own = (urljoin(link, "./"), "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(open_page):
    page = open_page()
    expect(page.locator("#points-results")).to_have_attribute("data-state", "fresh")
    return page
