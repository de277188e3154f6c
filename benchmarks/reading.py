"""Time `read_table` against pyarrow on a million rows by 20: `python -m benchmarks.reading`."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from core.data.reading import read_table

ROWS = 1_000_000


def write_files(folder: Path, digits: int) -> tuple[Path, Path]:
    """The same table as a clean CSV, and with semicolons and decimal commas."""
    random = np.random.default_rng(digits)
    columns: dict[str, object] = {f"x{at}": random.normal(50, 30, ROWS).round(digits) for at in range(16)}
    columns |= {f"count{at}": random.integers(0, 5_000, ROWS) for at in range(2)}
    columns |= {f"group{at}": random.choice(["north", "south", "east", "west"], ROWS) for at in range(2)}
    clean, comma = folder / "clean.csv", folder / "comma.csv"
    csv.write_csv(pa.table(columns), clean, csv.WriteOptions(quoting_style="none", quoting_header="none"))
    comma.write_bytes(clean.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    return clean, comma


def seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main() -> None:
    for digits in (4, 15):
        with tempfile.TemporaryDirectory() as folder:
            clean, comma = write_files(Path(folder), digits)
            runs = [
                (lambda path: csv.read_csv(path).to_pandas(), clean),
                (read_table, clean),
                (read_table, comma),
            ]
            # Taken in turns, so that a busy moment does not fall on one reader alone.
            peer, ours, commas = np.min([[seconds(*run) for run in runs] for _ in range(3)], axis=0)
        print(
            f"{digits} decimals: pyarrow {peer:.2f} s; clean {ours / peer:.2f}× (target 1.5); "
            f"decimal commas {commas / peer:.2f}× (target 4)"
        )


if __name__ == "__main__":
    main()
