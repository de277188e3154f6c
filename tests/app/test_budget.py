"""Sharing a server: memory, idle work, and turns to drag."""

import gc
import weakref
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.memory import require_memory
from core.messages import FitlineError
from core.work.desk import Desk
from core.work.document import document_of
from core.work.history import Step
from core.work.store import Storage, Store
from core.work.tables import Table
from tests.app.driver import App
from ui.runtime import memory, pacing
from ui.state import budget
from ui.state.session import Session
from ui.state.slots import Setting

MB = 10**6


def document_with(megabytes, seed=0):
    values = np.full((megabytes * MB // 80, 10), float(seed))
    return document_of(Table(Dataset("table", pd.DataFrame(values).add_prefix("c"))))


def tab_of(browser, megabytes):
    tab = Session()
    budget.enrol(tab, browser)
    tab.desk.add(document_with(megabytes))
    return tab


def ask(tab, megabytes):
    with budget.within_budget(tab):
        require_memory(megabytes * MB, "This job")


@pytest.fixture
def server(monkeypatch):
    """It has 300 MB, of which one browser may have 100, and its tabs hold all that it uses."""
    monkeypatch.setenv("FITLINE_MEMORY_MB", "300")
    monkeypatch.setenv("FITLINE_BROWSER_MEMORY_MB", "100")
    monkeypatch.setattr(budget, "_browsers", tabs := weakref.WeakKeyDictionary())
    monkeypatch.setattr(memory, "sweep", lambda: None)
    monkeypatch.setattr(memory, "used_bytes", lambda: memory.bytes_in([(t.desk, t.cache) for t in tabs]))


def test_arrays_are_counted_once_through_views_and_frames():
    values = np.zeros((100_000, 10))
    frame = pd.DataFrame(values, copy=False)
    assert memory.bytes_in([values[:5], frame, {"again": frame[[1]], "file": bytes(MB)}]) == pytest.approx(
        9 * MB, rel=0.1
    )


@pytest.mark.usefixtures("server")
def test_a_browsers_tabs_share_an_allowance_that_others_do_not_touch():
    first, second, stranger = tab_of("a", 40), tab_of("a", 30), tab_of("b", 8)
    ask(stranger, 90)
    ask(first, 25)
    with pytest.raises(FitlineError, match=r"needs about 40 MB .* already holds 70 MB of the 100 MB"):
        ask(second, 40)
    with pytest.raises(FitlineError, match=r"This job needs about 2\.0 GB .* one user may have 100 MB"):
        ask(stranger, 2000)
    require_memory(10**15, "Outside the app, this")


@pytest.mark.usefixtures("server")
def test_results_are_dropped_to_make_room_but_not_those_on_screen():
    tab, others = tab_of("a", 8), [tab_of(browser, 8) for browser in "bcd"]
    tab.cache.add((len, ("old",)), np.ones(50 * MB, "i1"))
    tab.cache.begin_run()
    tab.cache.add((len, ("shown",)), np.ones(10 * MB, "i1"))
    for other in others:
        other.cache.add((len, ()), np.ones(70 * MB, "i1"))
    ask(tab, 60)
    assert [key[1] for key in tab.cache if key[0]] == [("shown",)]
    assert not any(other.cache for other in others)


@pytest.mark.usefixtures("server")
def test_memory_that_is_promised_to_running_jobs_is_not_promised_again():
    tabs = [tab_of(browser, 8) for browser in "abcd"]
    with budget.within_budget(tabs[0]):
        require_memory(90 * MB, "One")
        with budget.within_budget(tabs[1]):
            require_memory(90 * MB, "Another")
            with pytest.raises(FitlineError, match="only 88 MB is free on this server"):
                ask(tabs[2], 90)
    ask(tabs[2], 90)


def test_a_wrong_setting_is_named(monkeypatch):
    monkeypatch.setenv("FITLINE_MEMORY_MB", "4GB")
    with pytest.raises(FitlineError, match="FITLINE_MEMORY_MB must be a number above zero"):
        budget.budget()


def test_shelved_work_frees_its_tables_and_keeps_every_step(tmp_path):
    tab = Session(Desk(Store(Storage(tmp_path), "0" * 64)))
    work = tab.shown = tab.desk.add(document_with(1))
    other_table = document_with(1, seed=1).selection
    work.history = work.history.after(Step("Read again", replace(work.document, selection=other_table)))
    for number in range(40):
        work.history = work.history.after(Step(str(number), work.document.with_settings("a", {"b": number})))
    table = weakref.ref(work.document.table.data)
    del work, other_table
    tab.shelve()
    gc.collect()
    assert table() is None
    past = tab.desk.find(tab.shelved).history.past
    assert [step.label for step in past] == ["Read again", *map(str, range(40))]
    assert [step.document.table.data.frame.c0[0] for step in past[:2]] == [0, 1]


def test_work_that_only_the_tab_has_is_not_shelved():
    tab = tab_of("a", 1)
    tab.shelve()
    assert tab.shelved is None
    assert tab.desk.chosen is not None


def test_only_a_crowd_waits_and_each_has_a_turn_of_its_own(monkeypatch):
    clock = SimpleNamespace(worked=0.0)
    clock.thread_time, clock.monotonic = lambda: clock.worked, lambda: 100.0
    monkeypatch.setattr(pacing, "time", clock)
    monkeypatch.setattr(pacing, "_diary", pacing._Diary())
    waits = []
    for _ in range(30):
        turns = pacing.Turns()
        turns.begin_move()
        clock.worked += 0.01
        waits.append(turns.book_next())
    assert waits[:3] == [0, 0, 0]
    assert np.diff(waits[5:]).min() >= 0.01
    assert turns.is_crowded


def test_a_slow_tab_on_a_large_table_follows_on_release(monkeypatch):
    monkeypatch.setattr("ui.render.show._SLOW_PANEL_SECONDS", 0)
    app = App("multiple", "diabetes", tab="rows")
    move = Setting("anything").change
    assert "The most influential rows" in app.do(move, 1, "it", "anything/1").text
    monkeypatch.setattr("ui.render.show._LARGE_CELLS", 1000)
    text = app.do(move, 2, "it", "anything/1").text
    assert "Pending" in text
    assert "The most influential rows" not in text
    text = app.run().text
    assert "Pending" not in text
    assert "The most influential rows" in text
