"""The download button, in Chromium, on a page of files that are slow, large, empty or impossible."""

import hashlib
import random

import pytest
from playwright.sync_api import expect

from benchmarks.driving import ROOT, serve, streamlit_run

LARGE = 40 * 2**20  # several parts
APP = f"""
import random, sys, time
sys.path.insert(0, {str(ROOT)!r})
import streamlit as st
from core import FitlineError
from ui.render import markup
from ui.widgets.downloads import deliver, download

calls = st.session_state.setdefault("calls", [])

def slow():
    calls.append("made")
    time.sleep(2)
    return "Köln"

def refused():
    time.sleep(1)
    raise FitlineError("It is <b>too</b> large.")

st.html(markup.title("Files"))
if not st.toggle("Hide"):
    download("Slow", slow, "slow.txt", on_saved=lambda: calls.append("saved"))
    download("Large", lambda: random.Random(0).randbytes({LARGE}), "면적/" * 200 + ".bin")
    download("Empty", bytes, "empty.txt")
    download("Refused", refused, "refused.txt")
    download("Broken", lambda: 1 / 0, "broken.txt", on_saved=lambda: calls.append("saved"))
st.text(f"Calls: {{calls}}")
deliver()
"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    script = tmp_path_factory.mktemp("downloads") / "files.py"
    script.write_text(APP, "utf-8")
    with serve(streamlit_run(script)) as started:
        yield started


def press_button(user, label):
    user.page.get_by_role("button", name=label, exact=True).click()


def test_a_slow_file_outlasts_its_button_and_other_users_runs(open_app):
    user, other = open_app(), open_app()
    user.sees("Calls: []")
    with user.page.expect_download() as started:
        press_button(user, "Slow")
        user.sees("Calls: ['made'")
        user.page.get_by_text("Hide").click()
        for _ in range(4):
            other.press("Hide")
    assert started.value.path().read_text("utf-8") == "Köln"
    user.sees("Calls: ['made', 'saved']")


def test_large_and_empty_files_arrive_whole_and_again(open_app, tmp_path):
    user = open_app()
    large = user.download("Large", tmp_path)
    assert large.suffix == ".bin"
    expected = hashlib.sha256(random.Random(0).randbytes(LARGE)).digest()
    assert hashlib.sha256(large.read_bytes()).digest() == expected
    assert [user.download("Empty", tmp_path).read_bytes() for _ in range(2)] == [b"", b""]


def test_a_failure_says_why(open_app):
    user = open_app()
    press_button(user, "Refused")
    user.sees("refused.txt could not be made. It is <b>too</b> large.")
    press_button(user, "Broken")
    user.sees("division by zero")
    user.sees("Calls: []")
    press_button(user, "Refused")
    user.page.get_by_text("Hide").click()
    expect(user.page.get_by_test_id("stToast")).to_contain_text("could not be made")
