"""Cells become the numbers, dates and levels that their writer meant."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import UNSETTLED
from core.data.reading.files import read_table
from core.data.reading.options import ReadOptions
from core.messages import FitlineError

NAN = np.nan


def read(cells, other=None, **options):
    lines = [f"{cell};{other or f'item {at}'}" for at, cell in enumerate(cells)]
    return read_table("\n".join(["v;other", *lines, ""]).encode(), ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2", "1.234,5", "1.234"], [1.5, 2, 1234.5, 1234]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1 234,5", "1\u202f000", "2'500"], [1234.5, 1000, 2500]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["$1,200", "-$5.50", "($3)", "$(4)", "7"], [1200, -5.5, -3, -4, 7]),
        (["1,200원", "950원", "30"], [1200, 950, 30]),
        (["1.234,50 €", "-3,00 €"], [1234.5, -3]),
        (["1.1%", "50 %", "-2%"], [0.011, 0.5, -0.02]),
        (["12.5 kg", "3kg", "4 kg"], [12.5, 3, 4]),
        (["85 m²", "102 ㎡"], [85, 102]),
        (["１２", "−3", "4-", "+5", " 6 ", "1e3", ".5"], [12, -3, -4, 5, 6, 1000, 0.5]),
        (["1", "?", "-", ".", "N/A", "#DIV/0!", "NA", ""], [1, *[NAN] * 7]),
        (["1", "Inf", "-inf", "n/a"], [1, np.inf, -np.inf, NAN]),
        (["1"] * 999 + ["7.5"], [1] * 999 + [7.5]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(read(cells).frame["v"].to_numpy(float), values)


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-03-14", "2025/3/14", "14/03/2025", "3/14/25", "14.03.2025", "14-Mar-25", "March 14, 2025"),
        *("Fri, 14th March 2025", "14. März 2025", "2025년 3월 14일", "2025. 3. 14.", "3/14/2025 12:00 AM"),
        *("2025-03-14T00:00:00Z", "2025-03-14 00:00:00+09:00", "2025-03-14 오전 12:00:00"),
    ],
)
def test_dates(cell):
    assert read([cell, "n/a", cell]).frame["v"].tolist() == [
        pd.Timestamp("2025-03-14"),
        pd.NaT,
        pd.Timestamp("2025-03-14"),
    ]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Studio", "studio ", "Studio", "STUDIO", "Town  house", "town house"], ["Studio", "Town house"]),
        (["Café", "Cafe\u0301", "Ｃａｆé"], ["Café"]),
        (["AA", "Aa", "aa", "AaBb", "AABB"], ["AA", "AABB", "Aa", "AaBb", "aa"]),
        (["Yes", "No", "yes", "NO"], ["No", "Yes"]),
        (["NA", "None", "Brick", "", "#N/A"], ["Brick", "NA", "None"]),
        (["1", "2", "3+"] * 3, ["1", "2", "3+"]),
        (["1st", "2nd", "3rd", "1st"], ["1st", "2nd", "3rd"]),
        (["1.2.10", "1.2.11"], ["1.2.10", "1.2.11"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
    ],
)
def test_levels(cells, levels):
    assert read(cells).frame["v"].cat.categories.tolist() == levels


@pytest.mark.parametrize(
    ("cells", "kind", "shown", "choice", "first"),
    [
        (["1.234", "15"], "decimal", "1.234", {"decimal": ","}, 1234),
        (["1,234", "15"], "decimal", "1,234", {"decimal": ","}, 1.234),
        (["5"] * 150 + ["1.000"] + ["5"] * 900, "decimal", "1.000", {"decimal": "."}, 5),
        (
            ["03/04/2025", "05/06/2025"],
            "day_first",
            "03/04/2025",
            {"day_first": False},
            pd.Timestamp("2025-03-04"),
        ),
        (["1", "2", "oops", "4"], "type", "“oops” in row 4", {"column_types": [("v", "number")]}, 1),
        (["950", "1.2k", "700"], "type", "1.2k", {"column_types": [("v", "category")]}, "950"),
        (["5 kg", "300 g", "7 kg"], "type", "300 g", {"column_types": [("v", "number")]}, 5),
        (["5", "10²", "7"], "type", "10²", {"column_types": [("v", "number")]}, 5),
    ],
)
def test_doubt_waits_for_the_user(cells, kind, shown, choice, first):
    data = read(cells)
    question = data.frame.attrs[UNSETTLED]["v"]
    assert "“v”" in question
    assert shown in question
    assert data.frame["v"].tolist() == cells
    assert [note.kind for note in data.notes if note.text == question] == [kind]
    settled = read(cells, **choice)
    assert UNSETTLED not in settled.frame.attrs
    assert settled.frame["v"].iloc[0] == first


def test_other_columns_settle_a_doubt():
    assert read(["1.234", "2"], other="2,5").frame["v"].tolist() == [1234, 2]
    assert read(["1.234", "2"], other="2.5").frame["v"].tolist() == [1.234, 2]
    assert read(["03/04/2025"], other="25/12/2025").frame["v"].tolist() == [pd.Timestamp("2025-04-03")]


def test_the_user_overrules_the_cells():
    np.testing.assert_array_equal(
        read(["-200,0", "1,5", "-200"], missing_codes=["-200"]).frame["v"], [NAN, 1.5, NAN]
    )
    assert read(["Brick", "NA"], missing_codes=["NA"]).frame["v"].isna().tolist() == [False, True]
    assert read(["Flat", "flat"], merge_levels=False).frame["v"].nunique() == 2
    codes = read(["10", "020", "9"], column_types=[("v", "category"), ("absent", "date")]).frame["v"]
    assert codes.cat.categories.tolist() == ["9", "10", "020"]
    days = read(["45730", "20250314"], column_types=[("v", "date")]).frame["v"]
    assert days.tolist() == [pd.Timestamp("2025-03-14")] * 2


def test_options_survive_json():
    options = ReadOptions(column_types=(("v", "date"),), missing_codes=("-1",))
    assert {ReadOptions(**json.loads(json.dumps(asdict(options))))} == {options}


@pytest.mark.parametrize(
    "bad", [{"decimal": ";"}, {"separator": "ab"}, {"encoding": "rot13"}, {"column_types": [("v", "x")]}]
)
def test_bad_options_are_refused(bad):
    with pytest.raises(FitlineError):
        ReadOptions(**bad)
