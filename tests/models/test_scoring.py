"""The predictions of a file join to that file."""

import csv
import io

import pandas as pd
import pytest

from core import read_table
from core.data.preparing.replay import with_columns
from core.data.preparing.steps import Column
from core.data.reading.options import ReadOptions
from core.data.writing import to_csv
from core.model.fitting import fit_spec
from core.model.scoring import score_blanks, score_file
from core.specs.spec import Spec

LINE = fit_spec(pd.DataFrame({"x": [0.0, 1, 2, 5000], "y": [1.0, 3, 5, 10_001]}), Spec("y", ("x",)))


def downloaded(scored):
    return list(csv.reader(io.StringIO(to_csv(scored.table, index=True).decode("utf-8-sig"))))


def score(source):
    return score_file(LINE, source, "new", ReadOptions(), 0.95)


@pytest.mark.parametrize("repeats", [1, 100])
def test_every_row_and_cell_comes_back(repeats):
    header = ["zip", "x ", "town", "price", "day", "share"]
    body = [
        ["02134", "1.50", " boston", "$1,200", "13/03/2020", "0.10"],
        ["", "", "", "", "", ""],
        ["00501", "NA", "Boston", "n/a", "14/03/2020", "0.20"],
        ["10001", "2.50", "BOSTON", "$800", "", "0.30"],
    ] * repeats
    body.append(["Total", f"{4 * repeats}.00", "", f"${2000 * repeats:,}", "", f"{0.6 * repeats:.2f}"])
    body += [[""] * 6, ["Source: a survey", "", "", "", "", ""]]
    text = io.StringIO()
    csv.writer(text).writerows([["New cases"], [], header, *body])
    scored = score(text.getvalue().encode())
    assert [row[1:7] for row in downloaded(scored)] == [header, *body]
    assert scored.predictions["predicted y"].loc[[4, 7]].tolist() == pytest.approx([4, 6])
    assert (scored.notes[scored.predictions["predicted y"].isna()] != "").all()
    assert "total" in scored.notes.iloc[-3]


def test_cells_come_back_from_another_encoding_and_separator():
    scored = score("x;Größe\n1,50;Köln\n2,25;Düsseldorf\n".encode("utf-16"))
    assert downloaded(scored)[1][:3] == ["2", "1,50", "Köln"]
    assert scored.predictions["predicted y"].tolist() == pytest.approx([4, 5.5])


def test_row_names_stay_under_their_own_heading():
    cells = score(b'"x","z"\n"a",1,07\n"b",2,08\n"c",4,09\n').cells
    assert cells[["x", "z"]].to_numpy().tolist() == [["1", "07"], ["2", "08"], ["4", "09"]]


@pytest.mark.parametrize("write", [pd.DataFrame.to_excel, pd.DataFrame.to_parquet])
def test_a_binary_files_cells_come_back(write):
    file = io.BytesIO()
    write(
        pd.DataFrame({"zip": ["02134", "00501"], "id": [123456789012, 7], "x": [1.25, -2.5]}),
        file,
        index=False,
    )
    rows = downloaded(score(file.getvalue()))
    assert [row[1:4] for row in rows[1:]] == [["02134", "123456789012", "1.25"], ["00501", "7", "-2.5"]]


def test_predictions_never_take_the_name_of_a_users_column():
    table = score(b"x,predicted y,predicted y (new)\n1,5,6\n2,9,3\n").table
    assert table["predicted y (new) (new)"].tolist() == pytest.approx([3, 5])


def test_rows_without_a_response_keep_their_cells():
    source = b"zip,x,y\n02134,1,3\n02135,2.0,\n02136,3,7\n02137,5,11\n"
    table = read_table(source)
    scored = score_blanks(fit_spec(table.frame, Spec("y", ("x",))), table, table, source, 0.95)
    assert downloaded(scored)[1][:4] == ["3", "02135", "2.0", ""]


def test_notes_name_the_files_own_columns():
    source = b"Lot size,rooms,y\n10,1,3\n20,4,4\n30,2,9\n40,8,8\n50,5,14\n25,5,2\n,2,\n"
    table = read_table(source)
    formulas = {"centred": "lot - 30", "each": "lot / rooms"}
    made = (Column(name, None, formula, formula) for name, formula in formulas.items())
    data = with_columns(table, (Column("lot", "Lot size"), *made))
    model = fit_spec(data.frame, Spec("y", ("centred", "each")))
    new = b"Lot size,rooms\n,2\nbig,2\n30,\n30,0\n60,6\n50,1\n"
    lacking = "“Lot size” is missing or not a number."
    each = "“each” (made from “Lot size” and “rooms”)"
    assert score_file(model, new, "new", ReadOptions(), 0.95).notes.tolist() == [
        lacking,
        lacking,
        "“rooms” is missing or not a number.",
        f"{each} cannot be computed.",
        "Extrapolation: “Lot size” is outside the fitted range.",
        f"Extrapolation: {each} is outside the fitted range.",
    ]
    assert score_blanks(model, data, table, source, 0.95).notes.tolist() == [lacking]
