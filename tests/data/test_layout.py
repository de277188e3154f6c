"""The table is found however the file is dressed."""

import numpy as np
import pytest

from core.data.reading.files import read_table
from core.data.reading.options import ReadOptions
from core.messages import FitlineError

HEADER = "town,rooms,price\n"
BODY = "Ayr,3,10.5\nBath,2,20.25\nCork,5,7\nDerry,4,31.5\n"
CLEAN = HEADER + BODY
PRICES = [10.5, 20.25, 7, 31.5]


def read(text, **options):
    return read_table(text.encode(), ReadOptions(**options))


DRESSED = {
    "semicolons": (CLEAN.replace(",", ";").replace(".", ","), 2),
    "bars": (CLEAN.replace(",", "|"), 2),
    "aligned spaces": (CLEAN.replace(",", "   "), 2),
    "old Mac lines": (CLEAN.replace("\n", "\r"), 2),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), 3),
    "title": ("House prices\n\n" + CLEAN, 4),
    "padded title": ("House prices,,\n" + CLEAN, 3),
    "title with commas": ("Prices, by town, 2024\n" + CLEAN, 3),
    "comments": ("# one, two, three, four\n# five\n" + CLEAN, 4),
    "details": ("Author,Ann\nExported,2024-01-05\nRows,4\n" + CLEAN, 5),
    "units": (HEADER + ",count,EUR\n" + BODY, 3),
    "bracketed unit": (HEADER + ",,(EUR)\n" + BODY, 3),
    "no units": (HEADER + ",-,-\n" + BODY, 3),
    "groups": ("Place,Measures,\n" + CLEAN, 3),
    "rule under header": (HEADER + "----,-----,-----\n" + BODY, 3),
    "notes": (CLEAN + "\nSource: a survey, 2024, of 4 towns, twice\n* provisional\n", 2),
    "note without a gap": (CLEAN + "Source: a survey,,\n", 2),
    "row count": (CLEAN + "(4 rows)\n", 2),
    "details below": (CLEAN + "\nRows,4\nExported,2024-01-05\n", 2),
    "second table": (CLEAN + "\nregion,towns,people\nNorth,2,300\n", 2),
    "decoy table": ("town,rooms,price\nAyr,3,10.5\n\nAll towns\n" + CLEAN, 6),
    "data rows end in a separator": (HEADER + BODY.replace("\n", ",\n"), 2),
    "empty first column": ("".join(f",{line}\n" for line in CLEAN.splitlines()), 2),
    "total": (CLEAN + "Total,14,69.25\n", 2),
    "total first": (HEADER + "All,14,69.25\n" + BODY, 3),
    "unlabelled total": (CLEAN + "\n,14,69.25\n", 2),
    "total and average": (CLEAN + "Total,14,69.25\nAverage,3.5,17.31\n", 2),
}


@pytest.mark.parametrize("name", DRESSED)
def test_dressed_file_reads_as_the_clean_one(name):
    text, first_row = DRESSED[name]
    data = read(text)
    assert list(data.frame) == ["town", "rooms", "price"]
    assert data.frame["price"].tolist() == PRICES
    assert data.frame.index.tolist() == list(range(first_row, first_row + 4))
    assert read_table(text.encode(), data.settled).frame.equals(data.frame)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["Column 1", "Column 2", "Column 3"], 4),
        ("1,2,3\n4,5,6\n7,9,8\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("1,5;2,5\n3,5;4,25\n", ["Column 1", "Column 2"], 2),
        ("price\n1,5\n2,25\n3\n", ["price"], 3),
        ("name\nAnn Lee\nBo Kim\n", ["name"], 2),
        ("a,b\nx,y\nz,w\n", ["a", "b"], 2),
        ("x,y\n1,2\n", ["x", "y"], 1),
        ("Date,2025-03-04\nx,y\n1,2\n3,5\n4,4\n", ["x", "y"], 3),
        ("# x,y\n1,2\n3,5\n", ["# x", "y"], 2),
        ("#,name\n1,Ann\n2,Bo\n", ["#", "name"], 2),
        (",y\na,1\nb,2\n", ["Column 1", "y"], 2),
        ('x,x,,"a\nb"\n1,2,3,4\n', ["x", "x (2)", "Column 3", "a b"], 1),
        ("town,2019,2020\nAyr,5,6\nBath,7,9\n", ["town", "2019", "2020"], 2),
        ("town,1,2,3\nAyr,5,6,2\nBath,7,9,1\n", ["town", "1", "2", "3"], 2),
        ("id,A,,B,\n,x,y,x,y\n1,2,3,4,5\n2,6,7,8,1\n", ["id", "A x", "A y", "B x", "B y"], 2),
        ('"x" "y"\n"1" 2.5 3\n"2" 4 1\n', ["Column 1", "x", "y"], 2),
        ("name,x\nAnn,unknown\nBo,2\nCy,3\nDi,5\n", ["name", "x"], 4),
        ("name,x,y\nAnn,absent,absent\nBo,2,1\nCy,3,7\n", ["name", "x", "y"], 3),
        ("name,x,y\nAnn,NA,NA\nBo,2,1\nCy,3,7\nDi,,\n", ["name", "x", "y"], 4),
        ("name,x\nAnn,1\nBo,4\n\nCy,oops\nDi,5\nEd,9\nFi,2\n", ["name", "x"], 6),
        ("x,y\n1,2\n2,4\n3,6\n", ["x", "y"], 3),
        ("x,y\n1,2\n3,5\nx,y\n4,1\n", ["x", "y"], 3),
        ("x,y\n1,2\n# paused\n4,1\n", ["x", "y"], 2),
        ("a,b,c,d,e\n1,,,,\n1,2,3,4,5\n2,3,4,5,7\n\n3,,,,\n", list("abcde"), 4),
        ("a,b,c,d,e\n1,,,,\n,2,,,\n,,3,,\n", list("abcde"), 3),
        ("Price, net;Size, m2\n1,5;2\n3;4,5\n", ["Price, net", "Size, m2"], 2),
        ('a, b\n1, "x, y"\n2, "z"\n', ["a", "b"], 2),
        ("Q1,Q2,1st\n1,2,3\n4,5,1\n", ["Q1", "Q2", "1st"], 2),
        ("firm,x\nShell,4\nBP,9\nTotal,5\n", ["firm", "x"], 3),
    ],
)
def test_names_and_rows(text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_rows_keep_their_numbers_past_blank_rows_and_wrapped_cells():
    lines = [f'"a\nb",{row}' if row % 7 else "" for row in range(2, 900)]
    frame = read("text,at\n" + "\n".join(lines) + "\n").frame
    assert frame.index.name == "row"
    assert len(frame) == sum(map(bool, lines))
    np.testing.assert_array_equal(frame.index, frame["at"])


def test_long_file_with_title_and_notes():
    rows = "".join(f"{row},{row % 7}.5\n" for row in range(4, 3_000))
    frame = read(f"Title\n\nat,y\n{rows}\nSource: us\n").frame
    np.testing.assert_array_equal(frame.index, np.arange(4, 3_000))
    np.testing.assert_array_equal(frame.index, frame["at"])


def test_the_user_overrules_the_layout():
    assert len(read(CLEAN + "Total,14,69.25\n", keep_totals=True).frame) == 5
    assert len(read(CLEAN + "\nSource: us\n", keep_footer=True).frame) == 5
    assert len(read(CLEAN, header_row=0).frame) == 5
    assert list(read(CLEAN, header_row=2).frame) == ["Ayr", "3", "10.5"]
    assert len(read(HEADER + ",count,EUR\n" + BODY, header_depth=1).frame) == 5
    assert list(read("a:b\n1:2\n", separator=":").frame) == ["a", "b"]


def test_a_last_row_cut_short_is_left_out_and_named():
    data = read(CLEAN + "Ely,1")
    assert len(data.frame) == 4
    assert any("row 6" in note.text and "cut short" in note.text for note in data.notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "no rows"),
        (" \n,,\n", "empty"),
        (CLEAN + "Ely, Cambs,1,2\nFife,1,2\n", "Row 6 has 4 cells"),
        (CLEAN + '"Ely,1,2\nFife,1,2\n', "row 6 is never closed"),
        (CLEAN + '"Ely,1,2\nFife,1,2\n"Goole,4,4\nHull,2,2\n', "row 6 is never closed"),
    ],
)
def test_broken_text_is_refused_by_cause(text, cause):
    with pytest.raises(FitlineError, match=cause):
        read(text)


@pytest.mark.parametrize("at", [5, 180, 700, 1_499])
@pytest.mark.parametrize(("cell", "value"), [("", np.nan), ("NA", np.nan), ('"1,250.5"', 1250.5), ("$7", 7)])
def test_an_odd_cell_anywhere_in_a_long_column_of_decimals(at, cell, value):
    values = np.random.default_rng(at).normal(size=1_500)
    cells = [cell if row == at else repr(number) for row, number in enumerate(values.tolist())]
    values[at] = value
    frame = read("x,y\n" + "".join(f"{cell},0.5\n" for cell in cells)).frame
    np.testing.assert_array_equal(frame["x"], values)
