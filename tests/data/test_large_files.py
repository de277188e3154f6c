"""The ways of reading large files agree with the plain ways, and can be watched, stopped and refused."""

import csv
import io
import random
import re
import time
import zipfile

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter

from core import FitlineError
from core.data.reading import blocks, numerals, unpacker, unpacking
from core.memory import guarded_by
from core.progress import watching
from tests.data.reading import read


@pytest.mark.parametrize("seed", range(6))
def test_blocks_split_any_text_as_pythons_csv_module_does(seed, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1)
    chance = random.Random(seed)
    for _ in range(15):
        weights = [chance.choice([0.1, 1, 5]) for _ in range(7)]
        size = chance.choice([5, 60, 6_000])
        text = "".join(chance.choices(["a", ",", "\n", "\r\n", "\r", '"', '""'], weights, k=size))
        rows = list(csv.reader(io.StringIO(text, newline="")))
        is_unclosed = list(csv.reader(io.StringIO(f"{text}\nend", newline="")))[-1] != ["end"]
        found = blocks.read_blocks(text.encode(), 0, blocks.Dialect(",", [False]))
        assert found[-1].is_unclosed == is_unclosed
        assert np.concatenate([block.lengths for block in found]).tolist() == [
            len(row) or 1 for row in (rows[:-1] if is_unclosed else rows)
        ]
        if not is_unclosed:
            firsts = [cell or "" for block in found for cell in block.columns[0].to_pylist()]
            assert firsts == [row[0] if row else "" for row in rows]


LONG = "x,y\n" + "".join(f"{at}.25,a\n" for at in range(400))


def test_faults_far_down_a_file_are_named():
    with pytest.raises(FitlineError, match="in row 402 is never closed"):
        read(f'{LONG}7.5,"a\n8.5,b\n')
    with pytest.raises(FitlineError, match="utf-8"):
        read(LONG.encode() + b"7.5,\xff\n", encoding="utf-8")


def test_a_space_before_a_quoted_cell_far_down_a_file():
    frame = read("x, y\n" + "".join(f'{at}.25, "a, b"\n' for at in range(400))).frame
    assert frame["y"].tolist() == ["a, b"] * 400


@pytest.mark.parametrize(
    "form",
    [
        *("{:.2f}", "{!r}", "{:.3e}", "{:,.3f}", "${:,.2f}", "{:.4f}%", "({:.1f})", "{:.0f}-", "{:.2f}e0"),
        *("{:.1f} m2", "Rs. {:.2f}", "{:08.0f}", "{:,.2f} €"),
    ],
)
@pytest.mark.parametrize("marks", [".,", ",.", ", "])
def test_numbers_of_one_shape_are_read_as_each_would_be(form, marks):
    chance = np.random.default_rng(0)
    values = (chance.normal(size=2_500) * 10.0 ** chance.integers(-3, 7, 2_500)).tolist()
    texts = [form.format(value).translate(str.maketrans(".,", marks)) for value in values]
    cells = pa.array(["cut off", *texts, "NA", "", "-inf", "12 m3", "room 12", "room 34"])[1:]
    counts = np.ones(len(cells), np.intp)
    quick, slow = numerals.read_numbers(cells, counts), numerals._read_each(cells, counts)
    np.testing.assert_equal(vars(quick), vars(slow))


def workbook(rows, **settings):
    with xlsxwriter.Workbook(file := io.BytesIO(), settings) as book:
        book.add_worksheet("Notes").write(0, 0, "About the data")
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "A title")
        sheet.write_row(3, 2, ["group", "x", "word"])
        sheet.merge_range(4, 2, rows + 3, 2, "North")
        for at in range(rows):
            sheet.write_row(at + 4, 3, [at + 0.125, f"w{at % 7}"])
    return file.getvalue()


@pytest.mark.parametrize("has_row_numbers", [True, False])
def test_a_workbook_in_pieces_is_the_same_table(has_row_numbers, monkeypatch):
    with (
        zipfile.ZipFile(io.BytesIO(workbook(12_000))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name, old.read(name) if has_row_numbers else re.sub(rb'<row r="\d+"', b"<row", old.read(name))
            )
    main = f"__import__('runpy').run_path({unpacker.__file__!r})['main']"
    script = f"main = {main}; main.__globals__['PIECE_BYTES'] = 1; main()"
    monkeypatch.setattr(unpacking, "_COMMAND", [unpacking._COMMAND[0], "-c", script])
    data = read(file.getvalue())
    assert (data.settled.sheet, data.settled.header_row) == ("Data", 4)
    assert data.frame.index.tolist() == list(range(5, 12_005))
    assert data.frame["x"].tolist() == [at + 0.125 for at in range(12_000)]
    assert data.frame["group"].tolist() == ["North"] * 12_000


@pytest.fixture(scope="module", params=["csv", "aligned", "xlsx", "parquet", "sav"])
def content(request, tmp_path_factory):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000, 3)), columns=["a", "b", "c"])
    if request.param == "sav":
        pyreadstat.write_sav(table, path := tmp_path_factory.mktemp("files") / "table.sav")
        return path.read_bytes()
    return {
        "csv": lambda: table.to_csv(index=False),
        "aligned": lambda: table.to_string(index=False),
        "xlsx": lambda: workbook(50),
        "parquet": table.to_parquet,
    }[request.param]()


def test_reading_says_what_it_does_and_how_far_it_is(content):
    heard = []
    with watching(lambda job: heard.append((job.words, job.done or 0))):
        read(content)
    words, done = zip(*heard, strict=True)
    assert (words[0], words[-1]) == ("Reading the file", "Finding each column's type")
    assert list(done) == sorted(done)
    assert any(0 < fraction <= 0.7 for said, fraction in heard if said == "Reading the file")
    assert done[-1] == pytest.approx(1)


def test_stopping_ends_a_process_that_never_answers(monkeypatch):
    monkeypatch.setattr(unpacking, "_COMMAND", [unpacking._COMMAND[0], "-c", "import time; time.sleep(600)"])
    before, seen = set(psutil.Process().children()), set()

    def stop_once_it_runs(_):
        seen.update(set(psutil.Process().children()) - before)
        if seen:
            time.sleep(0.05)
            raise KeyboardInterrupt

    with watching(stop_once_it_runs), pytest.raises(KeyboardInterrupt):
        read(workbook(20_000))  # more than a pipe holds
    assert [child.is_running() for child in seen] == [False]


def refuse(size, what):
    raise FitlineError(f"{what} needs {size}.")


def test_files_that_are_small_only_when_packed_are_refused_by_what_they_hold(tmp_path):
    zeros = pd.DataFrame(np.zeros((100_000, 20))).add_prefix("x")
    pyreadstat.write_sav(zeros.head(25_000), tmp_path / "zeros.zsav", compress=True)
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["long " * 6_000] * 1_000)
    for content in (zeros.to_parquet(), (tmp_path / "zeros.zsav").read_bytes(), file.getvalue()):
        assert len(content) < 100_000
        with guarded_by(refuse), pytest.raises(FitlineError, match="Reading this file needs"):
            read(content)


def test_long_text_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr(blocks, "_block", None)
    with guarded_by(refuse), pytest.raises(FitlineError, match="Reading this file needs"):
        read("a,b,c,d\n" + "1,2,3,4\n" * 500_000)
