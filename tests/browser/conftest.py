"""One Chromium and at most two servers serve all these tests. Each user has a cookie, and so work, apart."""

import os
import shutil
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.driving import chromium_path, serve
from tests.browser.tabs import Tabs
from tests.browser.user import User
from tests.reference import require


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_ways"):
        metafunc.parametrize("server", ["patched", "plain"], indirect=True)


@pytest.fixture(scope="package")
def browser():
    # The same engine without a window's toolbars, which each new context would otherwise draw.
    shell = None if "CHROMIUM" in os.environ else shutil.which("chromium-headless-shell")
    require(shell or chromium_path(), "no Chromium on PATH or in $CHROMIUM")
    # Without a graphics card Chromium emulates one, which costs more than drawing directly.
    options = ["--disable-quic", "--disable-gpu", "--disable-software-rasterizer"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shell or chromium_path(), args=options)


@pytest.fixture(scope="package")
def servers(browser):
    """Starts, when first asked, the "patched" one with Streamlit's internals or the "plain" one without."""
    with ExitStack() as running:
        yield cache(lambda way: running.enter_context(serve(FITLINE_PLAIN="1" if way == "plain" else "0")))


@pytest.fixture
def server(servers, request):
    return servers(getattr(request, "param", "patched"))


@pytest.fixture(scope="package")
def tabs(browser):
    return Tabs(browser)


@pytest.fixture
def open_app(tabs, server):
    """Each call is another user. Afterwards, none may have met an error or a request to another host."""
    users = []
    with ExitStack() as lent:

        def open_at(address="", url=server.url, **look):
            users.append(User(lent.enter_context(tabs.lend(**look)), url, address))
            return users[-1]

        yield open_at
        faults = [fault for user in users for fault in user.leave()]
    assert not faults
