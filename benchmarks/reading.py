"""Reading a million rows by 20, beside pyarrow."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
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
