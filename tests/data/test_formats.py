"""Every format and encoding, the reference files, and damaged files."""

import io
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from core.data.dataset import UNSETTLED
from core.data.reading.files import read_table
from core.data.reading.options import ReadOptions
from core.messages import FitlineError
from tests.reference import reference_file

TABLE = pd.DataFrame(
    {
        "town": ["Zürich", "Ayr", "Ayr", "Cork"],
        "price": [1.234, 2.125, np.nan, 7.0],
        "sold": pd.to_datetime(["2025-03-04", "2025-01-02", "2024-12-31", "2025-06-07"]),
    }
)
WRITERS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
    "ods": lambda path: TABLE.to_excel(path, index=False),
    "parquet": TABLE.to_parquet,
    "sav": lambda path: pyreadstat.write_sav(TABLE, path),
    "dta": lambda path: TABLE.to_stata(path, write_index=False, version=118),
}


def written(kind, folder):
    if kind == "xls":
        return reference_file("messy/kr_population_seoul.xls")
    WRITERS[kind](folder / f"table.{kind}")
    return folder / f"table.{kind}"


# Shapes and sums are those of the reference folder's README.
@pytest.mark.parametrize(
    ("name", "shape", "numeric", "last_sum"),
    [
        ("kr_crime_seoul_cp949.csv", (31, 11), range(2, 12), 55162),
        ("kr_population_seoul.xls", (25, 14), range(3, 15), 1321458),
        ("de_btw21_strukturdaten.csv", (299, 52), [2, *range(4, 52)], None),
        ("it_AirQualityUCI.csv", (9357, 15), range(3, 16), -63979.4573),
        ("world_bank_gdp.csv", (264, 60), range(5, 61), None),
        ("un_energy_indicators.xls", (227, 5), range(3, 6), None),
        ("spss_car_sales.sav", (157, 26), range(3, 27), None),
    ],
)
def test_messy_reference_files(name, shape, numeric, last_sum):
    data = read_table(reference_file(f"messy/{name}"))
    frame = data.frame
    assert frame.shape == shape
    assert [at for at, kind in enumerate(frame.dtypes, 1) if kind == "float64"] == list(numeric)
    assert last_sum is None or frame.iloc[:, numeric[-1] - 1].sum() == pytest.approx(last_sum)
    assert UNSETTLED not in frame.attrs
    assert read_table(reference_file(f"messy/{name}"), data.settled).frame.equals(frame)


def test_regional_totals_can_be_kept():
    frame = read_table(
        reference_file("messy/de_btw21_strukturdaten.csv"), ReadOptions(keep_totals=True)
    ).frame
    assert (len(frame), frame.iloc[:, 50].sum()) == (316, pytest.approx(2152.4))


def test_textbook_files():
    assert read_table(reference_file("textbook/Auto.csv")).frame["horsepower"].isna().sum() == 5
    ames = read_table(reference_file("textbook/AmesHousing.txt")).frame
    assert ames.shape == (2930, 82)
    assert ((ames["Garage Type"] == "NA").sum(), (ames["Mas Vnr Type"] == "None").sum()) == (157, 1752)


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_table(kind, tmp_path):
    with written(kind, tmp_path).open("rb") as file:
        data = read_table(file)
    assert data.name == f"table.{kind}"
    assert data.frame.index[0] == (2 if kind in ("csv", "xlsx", "ods") else 1)
    expected = TABLE.astype({"town": "category", "sold": "datetime64[us]"})
    pd.testing.assert_frame_equal(data.frame.reset_index(drop=True), expected)


@pytest.mark.parametrize("padding", [1, 40_000])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(
            (encoding, ["서울특별시", "부산광역시", "대구"])
            for encoding in ("cp949", "utf-8", "utf-8-sig", "utf-16")
        ),
        *((encoding, ["München", "Genève", "São Paulo"]) for encoding in ("cp1252", "utf-8", "utf-16")),
    ],
)
def test_encodings(encoding, words, padding):
    text = "town,size\n" + "London,12\n" * padding + "".join(f"{word},3\n" for word in words * 3)
    assert read_table(text.encode(encoding)).frame["town"].tolist()[-3:] == words


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_column_full_of_signs(encoding):
    assert read_table(("price,x\n" + "£120,1\n" * 50).encode(encoding)).frame["price"].tolist() == [120] * 50


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_long_german_file_keeps_its_umlauts(encoding):
    text = reference_file("messy/de_btw21_strukturdaten.csv").read_text("utf-8-sig")
    frame = read_table(text.encode(encoding, "replace")).frame
    assert "Thüringen" in frame["Land"].cat.categories
    assert any(name.startswith("Fläche") for name in frame.columns)


@pytest.mark.parametrize(
    ("name", "encoding"), [("t (°C)", "cp1252"), ("t (°C)", "utf-8"), ("똠얌꿍", "cp949"), ("원", "cp949")]
)
def test_one_special_name_is_enough(name, encoding):
    assert list(read_table(f"{name};x\n1;2\n3;4\n".encode(encoding)).frame) == [name, "x"]


def test_a_named_encoding():
    data = "город,x\nОмск,1\n".encode("cp1251")
    assert list(read_table(data, ReadOptions(encoding="cp1251")).frame) == ["город", "x"]
    with pytest.raises(FitlineError, match="utf-8"):
        read_table(data, ReadOptions(encoding="utf-8"))


def test_the_sheet_with_a_table_is_the_default(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame().to_excel(book, sheet_name="Blank")
        pd.DataFrame({"About": ["Prices of houses"] * 9}).to_excel(book, sheet_name="Notes", index=False)
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
    data = read_table(path)
    assert (data.settled.sheet, data.sheets) == ("Data", ("Blank", "Notes", "Data"))
    assert data.frame.index.tolist() == [5, 6, 7, 8]
    assert list(read_table(path, ReadOptions(sheet="Notes")).frame) == ["About"]
    with pytest.raises(FitlineError, match="no sheet “Gone”"):
        read_table(path, ReadOptions(sheet="Gone"))


def test_a_workbook_number_is_never_in_doubt():
    pd.DataFrame({"x": [1.234, "2,5"]}).to_excel(file := io.BytesIO(), index=False)
    assert read_table(file).frame["x"].tolist() == [1.234, 2.5]


def test_parquet_types():
    columns = {
        "money": [Decimal("1.10"), None],
        "size": pa.DictionaryArray.from_arrays([1, 0], ["small", "large"], ordered=True),
        "day": [date(2025, 3, 4), None],
        "sold": [True, False],
        "tags": [["a"], []],
    }
    parquet.write_table(pa.table(columns), file := io.BytesIO())
    frame = read_table(file).frame
    assert frame.iloc[0].tolist() == [1.1, "large", pd.Timestamp("2025-03-04"), "True"]
    assert frame["size"].cat.categories.tolist() == ["small", "large"]


def test_value_labels(tmp_path):
    labels = {
        "age": {99: "Refused"},
        "size": {1: "Small", 2: "Medium", 3: "Large"},
        "sold": {0: "No", 1: "Yes"},
    }
    table = pd.DataFrame({"age": [30, 99, 41], "size": [3, 1, 2], "sold": [0, 1, 1]})
    pyreadstat.write_sav(table, path := tmp_path / "labels.sav", variable_value_labels=labels)
    frame = read_table(path, ReadOptions(column_types=(("sold", "category"),))).frame
    assert frame["age"].tolist() == [30, 99, 41]
    assert frame["size"].cat.categories.tolist() == ["Small", "Medium", "Large"]
    assert frame["sold"].tolist() == ["No", "Yes", "Yes"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 ...", "PDF"),
        (b"\x89PNG\r\n", "image"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (b'[{"x": 1}]', "JSON"),
        (random.Random(0).randbytes(5_000), "binary"),
        ("no such file.csv", "Cannot open"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_wrong_files_are_named(source, cause):
    with pytest.raises(FitlineError, match=cause):
        read_table(source)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods", "parquet", "sav", "dta"])
def test_truncated_files_are_named(kind, tmp_path):
    data = written(kind, tmp_path).read_bytes()
    with pytest.raises(FitlineError, match="cut short"):
        read_table(data[: len(data) // 2])


def damaged(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.8:  # get past the archive's checksums
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            for name in old.namelist():
                new.writestr(
                    name,
                    damaged(old.read(name), chance)
                    if "sheet1" in name or "content" in name
                    else old.read(name),
                )
        return file.getvalue()
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 1, 1, 0, 9])] = [
            chance.choice([chance.randrange(256), *b'\xff\0",\n9'])
        ]
    return bytes(data)


def check_outcome(data, options=None):
    try:
        found = read_table(data, options)
    except FitlineError:
        return
    frame = found.frame
    assert len(frame)
    assert frame.columns.is_unique
    assert frame.index.is_monotonic_increasing
    assert set(frame.dtypes.astype(str)) <= {"float64", "category", "str", "datetime64[us]"}


@pytest.mark.parametrize("kind", [*WRITERS, "xls"])
def test_damage_gives_a_table_or_a_message(kind, tmp_path):
    data, chance = written(kind, tmp_path).read_bytes(), random.Random(kind)
    files = [damaged(data, chance) for _ in range(100 if kind in ("csv", "parquet") else 8)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check_outcome, files))


CELLS = [
    *(
        "",
        "",
        " ",
        "1",
        "2",
        "-3.5",
        "1,5",
        "1.234",
        "1e308",
        "1e999",
        "inf",
        "NA",
        "5%",
        "$4",
        "(2)",
        "9" * 30,
    ),
    *(
        "x",
        "Total",
        "mean",
        "# c",
        "a: b",
        '"',
        '"a\nb"',
        "03/04/2025",
        "2025-13-45",
        "0001-01-01",
        "2019",
        "2020",
    ),
    *("한글", "１", "٣", "²", "\0", "12:30", "1 Jan 2025 25:61", "=1+1", "sep=;", "Column 1", "date"),
]


def random_file(chance):
    cells, width = chance.sample(CELLS, chance.randint(1, 8)), chance.randint(1, 5)
    rows = [
        chance.choices(cells, k=width if chance.random() < 0.9 else chance.randint(0, 6))
        for _ in range(chance.choice([1, 2, 3, 5, 12, 12, 320]))
    ]
    choices = {
        "header_row": chance.randint(0, 4),
        "header_depth": chance.randint(1, 4),
        "separator": chance.choice(",; ^"),
        "decimal": ",",
        "column_types": [
            (name, chance.choice(["number", "date", "category"])) for name in ["Column 1", *cells]
        ],
        "missing_codes": chance.sample(CELLS, 2),
        "keep_footer": True,
        "merge_levels": False,
    }
    options = ReadOptions(**{name: value for name, value in choices.items() if chance.random() < 0.2})
    return "\n".join(map(chance.choice(",;\t").join, rows)).encode(), options


def test_random_cells_and_options_give_a_table_or_a_message():
    for seed in range(250):
        check_outcome(*random_file(random.Random(seed)))
