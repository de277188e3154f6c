"""Work that lasts: its progress, Stop, and leaving it."""

import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driving import serve, streamlit_run


class Held:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def hold(self, job):
        (self.folder / job).touch()

    def release(self, job):
        (self.folder / job).unlink(missing_ok=True)

    def wait_for_copies(self, job, count):
        deadline = time.monotonic() + 30
        while len(list(self.folder.glob(f"{job}.*"))) != count:
            assert time.monotonic() < deadline, f"not {count} of the {job}"
            time.sleep(0.02)


@pytest.fixture(scope="module")
def held_servers(tmp_path_factory):

    with ExitStack() as servers:

        @cache
        def start(plain):
            folder, script = tmp_path_factory.mktemp("held"), Path(__file__).with_name("held_app.py")
            started = serve(streamlit_run(script), HELD=str(folder), FITLINE_PLAIN=plain)
            return Held(folder, servers.enter_context(started).url)

        yield start


@pytest.fixture
def jobs(held_servers, request):
    found = held_servers(getattr(request, "param", "0"))
    yield found
    for file in found.folder.iterdir():
        file.unlink(missing_ok=True)


def box(user):
    return user.page.locator(".st-key-waiting")


def press(user, label):
    """Without waiting for the page to rest."""
    user.page.get_by_role("button", name=label, exact=True).click()


def enter(user, label, text):
    field = user.page.get_by_role("textbox", name=label)
    field.fill(text)
    field.press("Enter")


def follow(user, address):
    user.page.locator(f".st-key-navigation a[href$='{address}']").click()


@pytest.mark.parametrize("jobs", ["0", "1"], indirect=True, ids=["patched", "plain"])
def test_a_fit_shows_its_progress_and_ends_with_stop_the_page_or_the_tab(open_app, jobs):
    user = open_app("polynomial", jobs.url)
    expect(box(user)).to_be_hidden()
    before = user.headline()
    jobs.hold("fit")
    enter(user, "Noise σ, typed", "2")
    expect(box(user)).to_contain_text("The fit40%")
    user.click("Stop")
    user.sees("The fit was stopped. Nothing is lost.")
    jobs.wait_for_copies("fit", 0)
    expect(box(user)).to_be_hidden()
    jobs.release("fit")
    user.click("Carry on")
    assert user.headline() != before

    jobs.hold("fit")
    for _ in range(2):
        follow(user, "multiple")
        jobs.wait_for_copies("fit", 1)
        follow(user, "data")
        user.sees("Missing cells")
        jobs.wait_for_copies("fit", 0)
    follow(user, "multiple")
    jobs.wait_for_copies("fit", 1)
    user.page.close()
    jobs.wait_for_copies("fit", 0)


def test_a_slow_tab_gives_way_to_another_and_stop_leaves_the_rest_of_the_page(open_app, jobs):
    user = open_app("multiple", jobs.url)
    headline = user.headline()
    jobs.hold("influence")
    user.page.get_by_role("tab", name="Rows", exact=True).click()
    expect(box(user)).to_be_visible()
    user.tab("Coefficients")
    user.sees("In plain words")
    jobs.wait_for_copies("influence", 0)
    user.page.get_by_role("tab", name="Rows", exact=True).click()
    user.click("Stop")
    user.sees("The influence was stopped")
    assert user.headline() == headline


def test_a_stopped_import_or_step_changes_nothing_and_can_be_carried_on(open_app, jobs, tmp_path):
    (tmp_path / "small.csv").write_text("x,y\n1,3\n2,5\n4,8\n5,-99\n6,12\n")
    user = open_app("data", jobs.url)
    jobs.hold("import")
    user.sidebar.locator("input[type=file]").set_input_files(tmp_path / "small.csv")
    expect(box(user)).to_contain_text("The import40%")
    user.click("Stop")
    user.sees("Reading small.csv was stopped, and nothing has changed.")
    jobs.wait_for_copies("import", 0)
    jobs.release("import")
    user.click("Carry on")
    user.sees("5 rows")

    user.visit("data")
    user.tab("Import choices")
    jobs.hold("reading")
    enter(user, "More codes for missing", "-99")
    expect(box(user)).to_contain_text("The reading40%")
    user.visit("simple")
    user.sees("was stopped, and nothing has changed.")
    user.sees("Rows used 5")
    jobs.release("reading")
    user.click("Carry on")
    user.sees("Rows used 4")


def test_a_download_ends_with_stop_or_the_page(open_app, jobs, tmp_path):
    user = open_app("report", jobs.url)
    jobs.hold("workbook")
    for leave in (lambda: press(user, "Stop"), lambda: follow(user, "data")):
        press(user, "Excel workbook")
        expect(box(user)).to_contain_text("The workbook40%")
        leave()
        expect(user.page.get_by_test_id("stToast").first).to_contain_text("xlsx was stopped")
        jobs.wait_for_copies("workbook", 0)
        expect(box(user)).to_be_hidden()


def test_an_idle_tab_is_put_away_and_comes_back_with_its_undo(open_app, tmp_path):
    values = np.random.default_rng(0).integers(100, size=(100_000, 20))
    pd.DataFrame(values).add_prefix("c").to_parquet(tmp_path / "large.parquet")
    with serve(FITLINE_IDLE_MINUTES="0.05") as server:
        user = open_app("polynomial", server.url)
        user.upload(tmp_path / "large.parquet")
        user.page.mouse.move(5, 5)
        first = user.headline()
        user.type_value("Degree", 5)
        changed = user.headline()
        user.sees("It was put away to free memory")
        user.page.mouse.move(300, 300)
        user.sees("Degree")
        assert user.headline() == changed != first
        user.click("Undo")
        assert user.headline() == first
