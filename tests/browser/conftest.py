import pytest

from benchmarks.driving import ROOT, chromium, chromium_path, serve
from tests.browser.user import User
from tests.reference import require


@pytest.fixture(scope="module")
def browser():
    require(chromium_path(), "no Chromium on PATH or in $CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module", params=["patched", "plain"])
def server(browser, request):
    """With Streamlit's internals, and with the plain fragments that stand in where those have changed."""
    with serve(FITLINE_PLAIN="1" if request.param == "plain" else "0") as started:
        yield started


@pytest.fixture
def open_app(browser, server):
    """Each call is another user. Afterwards, none may have met an error or a request to another host."""
    users = []

    def open_at(address="", url=server.url, **look):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | look)
        context.add_init_script(path=ROOT / "benchmarks" / "repaints.js")
        users.append(User(context.new_page(), url, address))
        return users[-1]

    yield open_at
    for user in users:
        shown = [] if user.page.is_closed() else user.page.get_by_test_id("stException").all_inner_texts()
        faults = user.faults + shown
        user.page.context.close()
        assert not faults
