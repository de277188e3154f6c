"""Work through a refresh, a closed tab, a lost connection, a killed server, and other tabs and browsers."""

import pytest
from playwright.sync_api import expect

from benchmarks.driving import serve
from tests.app.test_work import cities
from tests.browser.user import User, words

DROP_THE_CONNECTION = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function () {
        WebSocket.prototype.send = send;
        this.close();
    };
}"""


@pytest.fixture
def table(tmp_path):
    cities().to_csv(tmp_path / "cities.csv", index=False)
    return tmp_path / "cities.csv"


def build(user, table):
    """Gives the headline of a model that took a filter, a Keep and a drag."""
    user.upload(table)
    user.visit("data")
    user.tab("Filter rows")
    user.choose("Keep the rows where", "city")
    user.choose("Values", "Dallas")
    user.click("Add the filter")
    user.visit("multiple")
    user.choose_only("Predictors", "area", "b")
    user.keep("Dallas")
    user.slide("b", 0.9)
    user.sees("Rows used 30")
    return user.headline()


def shows(user, headline):
    expect(user.main.locator(".fl-headline").first).to_have_text(headline, use_inner_text=True)
    user.settle()


def another_tab(user, url, address=""):
    return User(user.page.context.new_page(), url, address)


def test_work_returns_after_a_refresh_and_in_a_new_tab_but_not_in_another_browser(open_app, server, table):
    user = open_app("multiple")
    built = build(user, table)
    user.page.reload()
    shows(user, built)
    user.page.keyboard.press("Control+z")
    expect(user.page.get_by_test_id("stToast")).to_contain_text(words("Undone: Change b"))
    assert user.headline() != built
    user.page.keyboard.press("Control+z")  # the whole drag was one step
    expect(user.sidebar).not_to_contain_text("Kept: Dallas")
    for _ in range(2):
        user.click("Redo")
    shows(user, built)

    stranger = open_app(user.page.url.removeprefix(server.url + "/"))
    stranger.sees("progression")
    assert "cities" not in stranger.page.content()

    again = another_tab(user, server.url)
    user.page.close()
    again.sees("1 kept model")
    again.main.get_by_role("button", name="Open").click()
    shows(again, built)


def test_work_returns_after_a_lost_connection_and_a_killed_server(browser, open_app, table, tmp_path):
    home = tmp_path / "home"
    forgetful = {"FITLINE_HOME": str(home), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}
    with serve(**forgetful) as first:
        user = open_app("multiple", first.url)
        built = build(user, table)
        user.page.evaluate(DROP_THE_CONNECTION)
        user.page.get_by_role("tab", name="Rows").click()
        user.settle()
        user.tab("Effects")
        shows(user, built)
        user.type_value("b", 2)
        built = user.headline()
    user.faults = []  # the browser reports the missing server
    with serve(port=int(first.url.rpartition(":")[2]), **forgetful):
        user.page.reload()
        shows(user, built)
        user.page.get_by_role("link", name="Fitline").click()
        user.sees(str(home))
        user.click("Delete")
        user.click("Delete it")
        expect(user.main).not_to_contain_text("cities.csv")
        assert not [path for path in home.rglob("*") if path.is_file() and path.stat().st_size]
        user.page.close()


def test_two_tabs_never_overwrite_each_other_silently(open_app, server, table):
    first = open_app("multiple")
    first.upload(table)
    first.choose_only("Predictors", "area")
    second = another_tab(first, server.url, "multiple")
    first.keep("From the first")
    second.choose("Predictors", "b")
    second.sees("Another tab has changed this work")
    expect(second.sidebar).to_contain_text("Kept: From the first")
    first.choose("Predictors", "c")
    first.sees("goes on in a copy")
    assert (" × c" in first.headline(), " × b" in second.headline()) == (True, True)


def test_a_sample_returns_with_its_kept_models_and_escape_does_not_swap_an_upload(open_app, table):
    user = open_app("polynomial?data=auto")
    user.type_value("Degree", 2)
    user.keep("Bent")
    user.page.wait_for_url("**degree=2**")
    user.page.reload()
    expect(user.sidebar).to_contain_text("Kept: Bent")
    user.upload(table)
    user.sidebar.get_by_role("combobox").click()
    for _ in range(2):
        user.page.keyboard.press("Escape")
        user.settle()
    user.sees("price =")


@pytest.mark.both_ways
def test_a_click_during_a_long_import_ends_on_the_new_table(open_app, tmp_path):
    cities().sample(400_000, replace=True, random_state=0).to_csv(tmp_path / "long.csv", index=False)
    user = open_app("simple")
    user.sidebar.locator("input[type=file]").set_input_files(tmp_path / "long.csv")
    user.page.get_by_test_id("stFileChip").or_(user.page.get_by_test_id("stSpinner")).first.wait_for()
    # Straight to the page, since the import may end and take the tab away before a click could be aimed.
    user.page.evaluate("[...document.querySelectorAll('[role=tab]')][1]?.click()")
    user.sees("400,000 rows")
    user.visit("simple")
    user.sees("Rows used 400,000")


def test_with_autosave_off_nothing_is_written_and_the_page_offers_the_file(open_app, table, tmp_path):
    with serve(FITLINE_HOME=str(tmp_path / "home"), FITLINE_AUTOSAVE="off") as server:
        user = open_app("simple", server.url)
        user.upload(table)
        user.sees("Autosave is switched off")
        assert user.download("Download the work", tmp_path).name == "cities.fitline"
        user.page.close()
    assert not (tmp_path / "home").exists()


def test_an_edited_lesson_survives_a_refresh_on_another_page(open_app):
    user = open_app("polynomial?try=1")
    user.type_value("Degree", 7)
    edited = user.headline()
    user.visit("data")
    for _ in range(2):
        user.page.reload()
        user.sees("Missing cells")
        user.settle()
    user.visit("polynomial")
    shows(user, edited)


def test_work_that_cannot_be_opened_is_not_passed_over_in_silence(open_app, server, table):
    user = open_app("multiple")
    user.upload(table)
    latest = max(server.home.glob("work/*/*/*.original"), key=lambda path: path.stat().st_mtime)
    next(latest.parent.glob("*.parquet")).write_bytes(b"")
    user.page.reload()
    user.sees("R²")
    user.settle()
    user.sees("Your latest work could not be opened")
