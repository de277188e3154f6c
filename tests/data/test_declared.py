"""What workbooks, SPSS and Stata files declare is believed."""

import io
import struct
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from odf import opendocument, table, text

from tests.data.reading import answered, levels, read

WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}


@pytest.fixture
def written(tmp_path):
    def write(kind, columns, **declared):
        WRITERS[kind](pd.DataFrame(columns), path := tmp_path / f"table.{kind}", **declared)
        return path.read_bytes()

    return write


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["Very", "Low", "Middle", "High", "Very"], ["Very (1)", "Low", "Middle", "High", "Very (5)"]),
        (["Never", " ", "Middle", " ", "Always"], ["Never", "2", "Middle", "4", "Always"]),
        (["Never", "", "Middle", "", "Always"], ["Never", "2", "Middle", "4", "Always"]),
    ],
)
def test_each_labelled_code_is_a_level(kind, labels, names, written):
    data = written(kind, {"v": [1, 2, 3, 4, 5]}, variable_value_labels={"v": dict(enumerate(labels, 1))})
    assert levels(read(data)) == names


@pytest.mark.parametrize("kind", WRITERS)
def test_one_question_covers_all_columns_of_two_labelled_codes(kind, written):
    labels = {"v": {0: "Placebo", 1: "Drug"}, "sex": {1: "Female", 2: "Male"}}
    data = written(kind, {"v": [1, 0, 1], "sex": [1, 2, 2]}, variable_value_labels=labels)
    named, plain = answered(data, "Use the names"), answered(data, "Keep the numbers")
    assert (levels(named), levels(named, "sex")) == (["Placebo", "Drug"], ["Female", "Male"])
    assert plain.frame["sex"].tolist() == [1, 2, 2]
    assert not named.questions + plain.questions


@pytest.mark.parametrize("kind", [*WRITERS, "parquet"])
def test_declared_text_stays_text(kind, written):
    columns = {"v": ["007", "07", "7"], "date": [45730, 45731, 45740]}
    data = pd.DataFrame(columns).to_parquet() if kind == "parquet" else written(kind, columns)
    assert sorted(levels(read(data))) == ["007", "07", "7"]
    assert read(data).frame["date"].tolist() == columns["date"]
    assert answered(data, "It is a number").frame["v"].tolist() == [7, 7, 7]


# From the tables of Stata's "help datetime" and SPSS's "Date and Time Formats".
@pytest.mark.parametrize(
    ("kind", "formats", "stored", "day"),
    [
        ("dta", ["%td", "%tdDD/NN/CCYY", "%-td", "%dM_d,_CY"], 22_000, "2020-03-26"),
        ("dta", ["%tm", "%tmMon_CCYY"], 730, "2020-11-01"),
        ("dta", ["%tq"], 243, "2020-10-01"),
        ("dta", ["%th"], 121, "2020-07-01"),
        ("dta", ["%tw"], 3_122, "2020-01-15"),
        ("dta", ["%ty"], 2_020, "2020-01-01"),
        ("dta", ["%tc", "%tcCCYY-NN-DD_HH:MM"], 22_000.5 * 86_400_000, "2020-03-26 12:00"),
        ("dta", ["%tC"], 22_000 * 86_400_000 + 27_000, "2020-03-26"),
        (
            "sav",
            ["DATE11", "ADATE10", "EDATE8", "SDATE10", "JDATE7", "MOYR8", "QYR8", "WKYR10", "DATETIME20"],
            13_804_560_000,
            "2020-03-26",
        ),
    ],
)
def test_declared_dates(kind, formats, stored, day, written):
    forms = {f"v{at}": form for at, form in enumerate(formats)}
    frame = read(written(kind, {name: [stored, np.nan] for name in forms}, variable_format=forms)).frame
    assert frame.iloc[0].tolist() == [pd.Timestamp(day)] * len(formats)
    assert frame.iloc[1].isna().all()


def test_durations_are_hours(written):
    spss = written("sav", {"v": [95_400.0, 1_800.0]}, variable_format={"v": "TIME8"})
    for data in map(read, (spss, workbook([["v"], [timedelta(hours=26.5)], [timedelta(minutes=30)]]))):
        assert data.frame["v"].tolist() == [26.5, 0.5]
        assert any("hours" in note.text for note in data.notes)


@pytest.mark.parametrize("bad", [5.95e12, 1e300, -1e13])
def test_an_impossible_date_blanks_only_its_cell(bad, written):
    data = read(written("sav", {"v": [13_804_560_000, bad], "x": [1, 2]}, variable_format={"v": "DATE11"}))
    assert data.frame["v"].tolist() == [pd.Timestamp("2020-03-26"), pd.NaT]
    assert any("row 2" in note.text for note in data.notes)


def test_the_case_weight_and_the_labels(written):
    columns = {
        "name": ["a long name of 24 letters", "b"],
        "x": [1, 2],
        "frequency_of_case": [3, 9],
        "y": [1, 5],
    }
    data = bytearray(written("sav", columns, column_labels={"x": "Dose in mg"}, missing_ranges={"x": [99]}))
    assert (read(bytes(data)).case_weight, read(bytes(data)).labels) == (None, {"x": "Dose in mg"})
    struct.pack_into("<i", data, 76, 6)  # the text takes four records
    weighted = read(bytes(data))
    assert weighted.case_weight == "frequency_of_case"
    assert [note.columns for note in weighted.notes if note.kind == "weight"] == [("frequency_of_case",)]


def test_cells_merged_down_a_column():
    rows = [[None, "group", "dose", "y"]] + [[None, None, None, y] for y in (1, 3, 2, 5, 4, 6)]
    rows[1][1:3], rows[4][1:3] = ("control", 0), ("treated", 2.5)
    frame = read(workbook([[], *rows], ["B3:B5", "B6:B8", "C3:C5", "C6:C7"])).frame
    assert frame["group"].tolist() == ["control"] * 3 + ["treated"] * 3
    np.testing.assert_array_equal(frame["dose"], [0, 0, 0, 2.5, 2.5, np.nan])


def test_cells_merged_in_an_ods_file():
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Trial")
    for y, group in enumerate(["group", "control", None, "treated", None]):
        sheet.addElement(row := table.TableRow())
        row.addElement(
            table.TableCell(valuetype="float", value=y)
            if y
            else table.TableCell(valuetype="string", stringvalue="y")
        )
        cell = table.CoveredTableCell()
        if group:
            cell = table.TableCell(valuetype="string", numberrowsspanned=2 if y else 1)
            cell.addElement(text.P(text=group))
        row.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.write(file := io.BytesIO())
    assert read(file).frame["group"].tolist() == ["control", "control", "treated", "treated"]


@pytest.mark.parametrize(
    ("folder", "extra"), [("book/", b""), ("xl/", struct.pack("<HHBII", 0x5455, 9, 1, 1, 2))]
)
def test_an_unusual_archive_opens(folder, extra):
    old = zipfile.ZipFile(io.BytesIO(workbook([["x"], [1], [4]])))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            member = zipfile.ZipInfo(name.replace("xl/", folder))
            member.extra = extra
            new.writestr(member, old.read(name).replace(b"xl/", folder.encode()))
    assert read(file).frame["x"].tolist() == [1, 4]


@pytest.mark.parametrize("odd", [None, "NA", "1,5"])
def test_a_long_sheet_keeps_every_digit_and_row(odd):
    values = [1.234, *np.random.default_rng(0).integers(10**14, size=700) / 1e7, 1.234]
    rows = [[at, value, at % 2 == 0] for at, value in enumerate(values, 4)]
    rows[500][1], values[500] = odd, 1.5 if odd == "1,5" else np.nan
    frame = read(workbook([[], [], ["at", "v", "even"], *rows, [], ["Source: us"]])).frame
    np.testing.assert_array_equal(frame["v"], values)
    np.testing.assert_array_equal(frame["at"], frame.index)
    assert frame["even"].tolist() == ["True", "False"] * 351


def test_codes_that_the_file_declares_missing_are_named(written):
    columns, labels = {"pay": [10, 25, -99, 40]}, {"pay": {-99: "Refused"}}
    data = read(written("sav", columns, variable_value_labels=labels, missing_ranges={"pay": [-99]}))
    assert data.frame["pay"].isna().sum() == 1
    assert list(map(str, data.notes)) == ["Read -99 (“Refused”) as missing in “pay”, as the file declares."]
