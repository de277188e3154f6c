"""Reading large files, beside pyarrow and fastexcel."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import fastexcel
import numpy as np
import pandas as pd
import pyarrow as pa
import xlsxwriter
from pyarrow import csv

from core import read_table

from .harness import Line, case, race, versus
from .tables import MILLION


def write_files(folder: Path, digits: int) -> tuple[Path, Path]:
    """The same table as a clean CSV, and with semicolons and decimal commas."""
    random = np.random.default_rng(digits)
    columns: dict[str, object] = {f"x{at}": random.normal(50, 30, MILLION).round(digits) for at in range(16)}
    columns |= {f"count{at}": random.integers(0, 5_000, MILLION) for at in range(2)}
    columns |= {f"group{at}": random.choice(["north", "south", "east", "west"], MILLION) for at in range(2)}
    clean, comma = folder / "clean.csv", folder / "comma.csv"
    csv.write_csv(pa.table(columns), clean, csv.WriteOptions(quoting_style="none", quoting_header="none"))
    comma.write_bytes(clean.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    return clean, comma


def some_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[::1000, :18]


def fitline(path: Path) -> pd.DataFrame:
    return some_numbers(read_table(path).frame)


def pyarrow(path: Path) -> pd.DataFrame:
    return some_numbers(csv.read_csv(path).to_pandas())


@case
def csv_files() -> Iterator[Line]:
    for digits in (4, 15):
        with tempfile.TemporaryDirectory() as folder:
            clean, comma = write_files(Path(folder), digits)
            ours, commas, peer = race(
                partial(fitline, clean), partial(fitline, comma), partial(pyarrow, clean)
            )
        yield versus(f"clean, {digits} decimals", ours, "pyarrow", peer, 1 / 1.5)
        yield versus(f"decimal commas, {digits} decimals", commas, "pyarrow on the clean file", peer, 1 / 4)


@case
def untidy_csv_files() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        clean, _ = write_files(Path(folder), 4)
        dressed, ragged = Path(folder, "dressed.csv"), Path(folder, "ragged.csv")
        dressed.write_bytes(b"Title" + b"," * 300 + b"\n\n" + clean.read_bytes() + b"\nSource: a survey\n")
        lines = clean.read_bytes().split(b"\n")
        lines[500::1000] = [line.rpartition(b",")[0] for line in lines[500::1000]]
        ragged.write_bytes(b"\n".join(lines))
        plain, titled, short = race(*(partial(fitline, path) for path in (clean, dressed, ragged)))
    yield versus("a wide title and a footer", titled, "the clean file", plain, 1 / 1.3)
    yield versus("a short row in every thousand", short, "the clean file", plain, 1 / 1.3)


@case
def workbooks() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        table = csv.read_csv(write_files(Path(folder), 4)[0]).slice(0, MILLION // 2).to_pandas()
        path = Path(folder, "table.xlsx")
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for at, row in enumerate(chain([table.columns], table.itertuples(index=False))):
                sheet.write_row(at, 0, row)
        ours, peer = race(
            partial(fitline, path), lambda: some_numbers(fastexcel.read_excel(path).load_sheet(0).to_pandas())
        )
    yield versus("500,000 rows by 20", ours, "fastexcel", peer, 1 / 1.5)
