"""The store, and two tabs on one piece of work."""

import errno
import os
import signal
import stat
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from core import FitlineError
from core.specs.spec import Spec
from core.work import autosave, parts
from core.work.archive import open_work
from core.work.desk import Desk
from core.work.document import Kept
from core.work.history import History, Step
from core.work.importing import read_again
from core.work.rescue import rescue
from core.work.store import Storage, Store, storage_from, sweep
from tests.reference import ROOT
from tests.saving import example

ROOMS, DAYS = Spec("price", ("rooms",)), Spec("price", ("day",))


@pytest.fixture
def store(tmp_path):
    return Store(Storage(tmp_path / "home"), "secret")


def tab(store):
    desk = Desk(store)
    desk.resume()
    return desk


def uploaded(store):
    work = Desk(store).add(example.document())
    work.save()
    return work


def step(work, change, label="A step"):
    work.history = work.history.after(Step(label, change(work.document)))
    work.save()


def files(store):
    return [path for path in store.storage.home.rglob("*") if path.is_file() and path.stat().st_size]


def test_work_returns_whole_with_its_undo_and_redo(store):
    work = uploaded(store)
    step(work, lambda old: old.with_model("multiple", ROOMS), "First")
    step(work, lambda old: old.with_settings(None, {"data.level": 0.99}), "Second")
    work.history = work.history.undone()
    work.save()
    assert tab(store).chosen.history == work.history
    assert tab(store).chosen.history.redone().document.settings == {"data.level": 0.99}


def test_a_table_is_written_once_and_leaves_when_nothing_needs_it(store, monkeypatch):
    work, packed = uploaded(store), []
    monkeypatch.setattr(parts, "pack", lambda table, pack=parts.pack: packed.append(table) or pack(table))
    for rows in range(5):
        step(work, lambda old, rows=rows: old.with_rows(excluded=(rows,)))
    assert not packed
    step(work, lambda old: read_again(old, replace(old.table.options, missing_codes=())))
    assert len(packed) == 1
    assert [path.suffix for path in files(store)].count(".parquet") == 2  # the kept models hold the first
    step(work, lambda old: replace(old, kept=()))
    assert [path.suffix for path in files(store)].count(".parquet") == 1
    work.history = work.history.undone()
    work.save()
    assert tab(store).chosen.document == work.document


def test_another_browser_finds_nothing_and_the_disk_holds_no_secret(store):
    work = uploaded(store)
    other = tab(Store(store.storage, "another secret"))
    assert (other.chosen, other.recent(), other.find(work.id)) == (None, [], None)
    assert other.find(f"../{store.folder.name}/{work.id}") is None
    assert not [path for path in files(store) if b"secret" in path.read_bytes() or "secret" in str(path.name)]
    if os.name == "posix":
        everything = [store.storage.home, *store.storage.home.rglob("*")]
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in everything} == {0}


def test_a_second_upload_stands_beside_the_first_and_deleting_removes_the_bytes(store):
    desk = Desk(store)
    for _ in range(2):
        desk.save(desk.add(example.document()))
    assert [entry.heading.name for entry in desk.recent()] == ["sales.csv 2", "sales.csv"]
    desk.rename(desk.chosen.id, "March")
    assert tab(store).chosen.document.name == "March"
    for entry in desk.recent():
        desk.delete(entry.id)
    assert (desk.chosen, files(store)) == (None, [])


def test_two_tabs_that_change_different_things_get_both_and_are_told(store):
    first, second = uploaded(store), tab(store).chosen
    step(first, lambda old: old.keeping(Kept("Rooms", ROOMS, old.selection)))
    step(second, lambda old: old.with_model("multiple", DAYS))
    first.save()
    for work in (first, second, tab(store).chosen):
        assert (work.document.names[-1], work.document.page("multiple").spec) == ("Rooms", DAYS)
    assert "Another tab" in first.news
    assert first.history.past[-1].label == "Changes from another tab"


def test_two_tabs_that_change_the_same_thing_both_keep_their_own(store):
    first, second = uploaded(store), tab(store).chosen
    step(first, lambda old: old.with_model("multiple", ROOMS))
    step(second, lambda old: old.with_model("multiple", DAYS))
    desk = tab(store)
    found = {
        entry.heading.name: desk.find(entry.id).document.page("multiple").spec for entry in desk.recent()
    }
    assert found == {"sales.csv": ROOMS, "sales.csv (copy)": DAYS}
    assert "goes on in a copy" in second.news


def test_looking_in_one_tab_neither_disturbs_nor_copies_the_other(store):
    first, second = uploaded(store), tab(store).chosen
    second.history = second.history.amended(second.document.showing("multiple", DAYS))
    second.save()
    step(first, lambda old: old.with_model("multiple", ROOMS))
    assert (first.news, len(store.entries())) == ("", 1)
    assert tab(store).chosen.document.page("multiple").spec == ROOMS


def test_work_deleted_in_one_tab_is_not_brought_back_by_another(store):
    work = uploaded(store)
    tab(store).delete(work.id)
    step(work, lambda old: old.with_rows(excluded=()))
    assert "deleted" in work.fault
    assert not files(store)


def test_a_drag_is_one_step_and_reaches_the_disk_by_itself(store):
    work = uploaded(store)
    for value in range(30):
        moved = work.document.with_settings("simple", {"slope": value})
        work.history = work.history.after(Step("Change slope", moved, gesture="one drag"))
        work.save_soon()
    while not work.is_saved:
        time.sleep(0.02)
    assert tab(store).chosen.document.page("simple").settings == {"slope": 29}
    assert work.history.undone() == History(example.document(), (), work.history.undone().future)


def test_a_full_disk_keeps_the_last_copy_and_says_so_until_there_is_room(store, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    work, before = uploaded(store), files(store)
    monkeypatch.setattr(autosave, "_REST_FACTOR", 0)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        step(work, lambda old: old.with_model("multiple", ROOMS))
    assert "No space left" in work.fault
    assert (files(store), tab(store).chosen.document) == (before, example.document())
    work.save()
    assert (work.fault, tab(store).chosen.document) == ("", work.document)


def test_a_folder_that_cannot_be_made_is_a_message(tmp_path):
    (tmp_path / "file").touch()
    work = uploaded(Store(Storage(tmp_path / "file" / "home"), "secret"))
    assert work.fault.startswith("The disk refused")


@pytest.mark.parametrize("variable", ["FITLINE_QUOTA_MB", "FITLINE_TOTAL_QUOTA_MB"])
def test_a_quota_refuses_new_work_and_drops_none(tmp_path, variable):
    store = Store(storage_from({"FITLINE_HOME": str(tmp_path), variable: "0.025"}), "secret")
    first, second = uploaded(store), uploaded(store)
    assert (first.fault, "0.025 MB" in second.fault) == ("", True)
    assert [entry.id for entry in store.entries()] == [first.id]


def test_nothing_expires_unless_the_operator_says_so(store):
    old, fresh = uploaded(store), uploaded(store)
    os.utime(store.folder / old.id / "work.jsonl", (0, 0))
    sweep(storage_from({"FITLINE_HOME": str(store.storage.home)}))
    assert len(store.entries()) == 2
    sweep(storage_from({"FITLINE_HOME": str(store.storage.home), "FITLINE_EXPIRY_DAYS": "30"}))
    assert [entry.id for entry in store.entries()] == [fresh.id]


def test_the_operators_settings_are_checked():
    assert storage_from({"FITLINE_AUTOSAVE": "off"}) is None
    for name, value in (
        ("FITLINE_AUTOSAVE", "no"),
        ("FITLINE_EXPIRY_DAYS", "0"),
        ("FITLINE_QUOTA_MB", "1 GB"),
    ):
        with pytest.raises(FitlineError, match=name):
            storage_from({name: value})


def test_damaged_work_is_listed_refused_and_left_alone(store):
    journal = store.folder / uploaded(store).id / "work.jsonl"
    journal.write_bytes(journal.read_bytes()[:400])
    (entry,) = Desk(store).recent()
    with pytest.raises(FitlineError, match="damaged"):
        Desk(store).find(entry.id)
    assert journal.stat().st_size == 400


WRITER = """
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from core.work.importing import read_again
from tests.saving.test_autosave import Storage, Store, step, uploaded
work = uploaded(Store(Storage(Path(sys.argv[1])), "secret"))
for turn in count(1):
    options = replace(work.document.table.options, missing_codes=(str(turn),))
    step(work, lambda old: read_again(old, options))
    print(turn, flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("moment", ["table", "journal"])
def test_a_kill_in_the_middle_of_a_write_loses_no_finished_step(store, moment):
    # Each step flushes a new table and then the journal. The upload flushed three files before them.
    flush = 3 + 2 * 2 + {"table": 1, "journal": 2}[moment]
    killer = (
        "import itertools, os\nflushes = itertools.count(1)\n"
        f"os.fsync = lambda file: next(flushes) == {flush} and "
        "(os.truncate(file, 99), os.kill(os.getpid(), 9))\n"
    )
    ended = subprocess.run(
        [sys.executable, "-c", killer + WRITER, store.storage.home], cwd=ROOT, capture_output=True
    )
    assert (ended.returncode, ended.stdout.split()) == (-signal.SIGKILL, [b"1", b"2"])
    work = tab(store).chosen
    assert work.document.table.options.missing_codes == ("2",)
    step(work, lambda old: old.with_rows(excluded=()))
    assert not [path for path in files(store) if path.suffix == ".partial"]


def test_work_whose_cookie_is_lost_can_be_rescued(store, tmp_path):
    work, damaged = uploaded(store), uploaded(store)
    uploaded(replace(store, secret="another browser"))
    next((store.folder / damaged.id).glob("*.parquet")).write_bytes(b"")
    said = list(rescue(store.storage, tmp_path / "out"))
    assert sorted(line.split()[0] for line in said) == ["Left", "Wrote", "Wrote"]
    assert [open_work(file) for file in (tmp_path / "out").iterdir()] == [work.document] * 2


def test_a_setting_of_any_shape_opens_again(store):
    work = uploaded(store)
    step(work, lambda old: old.with_settings(None, {"data.table_terms": {"rooms": "Rooms"}}))
    assert tab(store).chosen.document == work.document
