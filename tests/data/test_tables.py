"""Describing, filtering and writing a table."""

import csv
import io
import json
from dataclasses import asdict

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.data.columns import column_kinds, column_profile, correlations, distribution
from core.data.dataset import UNSETTLED
from core.data.reading.files import read_table
from core.data.selection import Between, Contains, DropLevels, KeepLevels, NotMissing, select
from core.data.writing import to_csv, to_xlsx
from core.messages import FitlineError
from tests.reference import reference_file

SALES = b"""town;price;sold;odd
Ayr;1;2025-01-01 09:00;1.234
Bath;2;2025-01-02 17:30;2.345
;3;2025-01-03 08:00;3.456
Cork (south);;2025-01-04 08:00;4.567
"""


def test_kinds():
    n = 40
    count = np.arange(1, n + 1)
    expected = {
        "x": (count, "number"),
        "year": (count + 1980, "number"),
        "dose": (count * 5, "number"),
        "paid": (count**2, "number"),
        "customer_id": (count % 9, "id"),
        "name": ([f"person {at}" for at in count], "id"),
        "group": (["a", "b"] * 20, "category"),
        "day": (pd.date_range("2025-01-01", periods=n), "date"),
        "same": ([3, np.nan] * 20, "constant"),
        "nothing": ([np.nan] * n, "empty"),
    }
    frame = pd.DataFrame({name: values for name, (values, _) in expected.items()})
    assert column_kinds(frame) == {name: kind for name, (_, kind) in expected.items()}
    assert column_kinds(read_table(SALES).frame)["odd"] == "unsettled"
    assert column_kinds(pd.DataFrame({"rare": np.arange(100_000) == 7}).astype(float)) == {"rare": "number"}


@pytest.mark.parametrize(
    ("name", "ids"), [("Advertising.csv", ["Column 1"]), ("AmesHousing.txt", ["Order", "PID"])]
)
def test_ids_in_textbook_files(name, ids):
    kinds = column_kinds(read_table(reference_file(f"textbook/{name}")).frame)
    assert [column for column, kind in kinds.items() if kind == "id"] == ids


def test_profile_and_distribution():
    frame = read_table(SALES).frame.assign(huge=[1.7e308, -1.7e308, np.inf, 0], nothing=np.nan)
    profile = column_profile(frame).set_index("column")
    assert profile.loc["price"].tolist() == ["number", 1, 3, 1, 2, 3, [1, 1, 1]]
    counts = {"town": 3, "price": 3, "sold": 4, "odd": 4, "huge": 3, "nothing": 0}
    assert profile["histogram"].map(sum).to_dict() == counts
    assert {name: distribution(frame, name, most=2)["count"].sum() for name in frame} == counts


def test_correlations_match_pandas():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(30_000, 4)) @ random.normal(size=(4, 4)), columns=list("abcd"))
    frame.iloc[:5_000] = frame.iloc[:5_000].mask(random.random((5_000, 4)) < 0.3)
    frame["same"] = 0.1
    shifted = frame.assign(a=frame["a"] + 1e6, b=frame["b"] * 1e300)
    np.testing.assert_allclose(correlations(shifted, list(frame)), frame.corr(), atol=1e-9)


@pytest.mark.parametrize(
    ("condition", "rows", "sentence"),
    [
        (KeepLevels("town", ("Ayr",)), [2], "“town” is “Ayr”"),
        (KeepLevels("price", ("1", "3.0")), [2, 4], "“price” is one of “1” and “3.0”"),
        (DropLevels("town", ("Ayr",)), [3, 4, 5], "“town” is not “Ayr”"),
        (Between("price", 2), [3, 4], "“price” is at least 2"),
        (Between("sold", None, "2025-01-02"), [2, 3], "“sold” is at most 2025-01-02"),
        (Contains("town", "(SOUTH"), [5], "“town” contains “(SOUTH”"),
        (Contains("town", "a", wanted=False), [4, 5], "“town” does not contain “a”"),
        (NotMissing("price"), [2, 3, 4], "“price” is not missing"),
    ],
)
def test_filters(condition, rows, sentence):
    assert select(read_table(SALES), (condition,), ()).frame.index.tolist() == rows
    assert str(condition) == sentence
    assert {type(condition)(**json.loads(json.dumps(asdict(condition))))} == {condition}


def test_selection_keeps_what_it_should():
    data = read_table(SALES)
    assert select(data, (), ()) is select(data, (), (99,)) is data
    chosen = select(data, (NotMissing("price"),), (2,))
    assert chosen.frame["town"].cat.categories.tolist() == ["Bath"]
    assert len(data.frame["town"].cat.categories) == 3
    assert "odd" in chosen.frame.attrs[UNSETTLED]
    assert [note.kind for note in chosen.notes[-2:]] == ["filter", "excluded"]
    for bad in (Between("price", 9), Between("town", 1), Between("sold", "soon"), NotMissing("gone")):
        with pytest.raises(FitlineError):
            select(data, (bad,), ())


def test_regional_aggregates_can_be_filtered_out():
    data = read_table(reference_file("messy/de_btw21_strukturdaten.csv"))
    assert len(select(data, (Contains("Wahlkreis-Name", "insgesamt", wanted=False),), ()).frame) == 299


def test_csv_keeps_every_digit_and_makes_no_formula():
    texts = ["=1+1", " @SUM(A1)", "-2+3", "+cmd", 'a,"b"\nc', "-5", None]
    numbers = np.random.default_rng(0).normal(size=7) * 10.0 ** np.arange(-150, 200, 50)
    frame = pd.DataFrame({"=x": numbers, "text": texts, "row": pd.Categorical(texts)})
    data = to_csv(frame.assign(day=pd.Timestamp("2025-03-04")), index=True)
    assert data.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert header == ["file row", "'=x", "text", "row", "day"]
    assert [float(row[1]) for row in rows] == numbers.tolist()
    safe = ["'=1+1", "' @SUM(A1)", "'-2+3", "'+cmd", 'a,"b"\nc', "-5", ""]
    assert [row[2] for row in rows] == [row[3] for row in rows] == safe
    assert rows[0][4] == "2025-03-04"


def test_a_download_reads_back():
    frame = read_table(SALES).frame.drop(columns="odd")
    pd.testing.assert_frame_equal(read_table(to_csv(frame, index=False)).frame, frame)


def test_values_in_half_steps_each_get_a_bar():
    bars = distribution(pd.DataFrame({"risk": np.arange(1, 6, 0.5)}), "risk")
    assert ((bars.low + bars.high) / 2).tolist() == np.arange(1, 6, 0.5).tolist()
    assert set(bars["count"]) == {1}


def test_a_workbook_holds_numbers_as_numbers_and_text_as_text():
    frame = pd.DataFrame(
        {
            "text": ["141", "007", "=1+1", "2.000"],
            "x": [0.1, np.inf, np.nan, 2.0],
            "day": pd.to_datetime(["2025-03-04", "1850-01-02", None, "2025-03-05"]),
            "id": [2**60, 1, 2, 3],
        }
    )
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(frame))).active
    assert list(sheet.values) == [
        ("row", "text", "x", "day", "id"),
        (0, 141, 0.1, pd.Timestamp("2025-03-04"), str(2**60)),
        (1, "007", "inf", "1850-01-02", 1),
        (2, "=1+1", None, None, 2),
        (3, "2.000", 2, pd.Timestamp("2025-03-05"), 3),
    ]
    assert sheet["B4"].data_type == "s"
    with pytest.raises(FitlineError, match="1,048,575 rows"):
        to_xlsx(pd.DataFrame(index=range(2**20)))


def test_a_long_csv_has_one_header_and_its_rows_in_order():
    lines = to_csv(pd.DataFrame({"x": np.arange(600_000)}), index=False).decode("utf-8-sig").split()
    assert lines == ['"x"', *map(str, range(600_000))]
