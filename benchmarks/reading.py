"""Reading large files: beside pyarrow and fastexcel, untidy beside tidy, and what other users feel of it."""

import io
import multiprocessing
import os
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import fastexcel
import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from pyarrow import csv

from core import read_table
from core.data.columns import column_profile
from core.progress import watching

from .harness import Line, Run, at_most, case, race, versus
from .tables import MILLION

REGIONS = ["north", "south", "east", "west"]


def measurements(rows: int, digits: int = 4) -> pa.Table:
    random = np.random.default_rng(digits)
    columns: dict[str, object] = {f"x{at}": random.normal(50, 30, rows).round(digits) for at in range(16)}
    columns |= {f"count{at}": random.integers(0, 5_000, rows) for at in range(2)}
    columns |= {f"group{at}": random.choice(REGIONS, rows) for at in range(2)}
    return pa.table(columns)


def as_csv(table: pa.Table, quoting: str = "none") -> bytes:
    csv.write_csv(table, file := io.BytesIO(), csv.WriteOptions(quoting_style=quoting, quoting_header="none"))
    return file.getvalue()


def with_decimal_commas(text: bytes) -> bytes:
    return text.translate(bytes.maketrans(b",.", b";,"))


def other_shapes() -> dict[str, bytes]:
    """About 60 MB each."""
    random, rows = np.random.default_rng(0), 550_000
    words = np.array(["".join(random.choice(list("abcdefghijklmnoß"), 7)) for _ in range(5_000)], object)
    texts = {
        "id": [f"C{at:07}" for at in range(rows)],
        "street": random.choice(words, rows) + " " + random.choice(words[:30], rows),
        "comment": sum((", " + random.choice(words, rows) for _ in range(7)), random.choice(words, rows)),
        "x": random.normal(size=rows).round(3),
    }
    stamps = pa.array(random.integers(10**9, 17 * 10**8, MILLION), pa.timestamp("s"))
    forms = {"iso": "%Y-%m-%d %H:%M:%S", "us": "%m/%d/%Y", "german": "%d.%m.%Y %H:%M"}
    dates = {name: pc.strftime(stamps, form) for name, form in forms.items()}
    wide = {f"v{at}": random.normal(size=5_000).round(3) for at in range(1_900)}
    return {
        "text": as_csv(pa.table(texts), "needed"),
        "1,900 columns": as_csv(pa.table(wide)),
        "dates": as_csv(pa.table(dates | {"x": random.normal(size=MILLION).round(4)})),
        "decimal commas": with_decimal_commas(as_csv(measurements(400_000))),
    }


def untidy_forms(text: bytes, times: int) -> Iterator[tuple[str, list[bytes]]]:
    """The parts of each file, which has the rows of `text` so many times. The first is the plain one."""
    header, _, body = text.partition(b"\n")
    header, lines = header + b"\n", body.split(b"\n")
    yield "plain", [header, *[body] * times]
    separator = b";" if b";" in header else b","
    footer = b'\nSource: a survey\nScreens of 5" are left out\n'
    yield (
        "a title with 300 empty cells, and a footer",
        [b"Title" + separator * 300 + b"\n\n", header, *[body] * times, footer],
    )
    lines[500:-1:1000] = [line.rpartition(separator)[0] for line in lines[500:-1:1000]]
    yield "a short row in every thousand", [header, *[b"\n".join(lines)] * times]


def write_workbook(path: Path, table: pa.Table) -> None:
    """xlsxwriter would take minutes, so it writes only the header and the shared strings."""
    with xlsxwriter.Workbook(small := io.BytesIO()) as book:
        book.add_worksheet().write_row(0, 0, [*REGIONS, *table.column_names])
    header = "".join(
        f'<c r="{chr(65 + at)}1" t="s"><v>{len(REGIONS) + at}</v></c>' for at in range(table.num_columns)
    )
    with (
        zipfile.ZipFile(small) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        name = "xl/worksheets/sheet1.xml"
        for other in set(old.namelist()) - {name}:
            new.writestr(other, old.read(other))
        opening = old.read(name).decode().partition("<dimension")[0]
        size = f"A1:{chr(64 + table.num_columns)}{len(table) + 1}"
        with new.open(name, "w") as sheet:
            sheet.write(f'{opening}<dimension ref="{size}"/><sheetData><row r="1">{header}</row>'.encode())
            for start in range(0, len(table), 20_000):
                sheet.write(rows_as_xml(table.slice(start, 20_000), start + 2))
            sheet.write(b"</sheetData></worksheet>")


def rows_as_xml(table: pa.Table, first: int) -> bytes:
    numbers = pa.array(np.arange(first, first + len(table))).cast(pa.string())
    parts = ['<row r="', numbers, '">']
    for at, cells in enumerate(table.columns):
        is_text = pa.types.is_string(cells.type)
        values = pc.index_in(cells, pa.array(REGIONS)) if is_text else cells
        opened = '" t="s"><v>' if is_text else '"><v>'
        parts += [f'<c r="{chr(65 + at)}', numbers, opened, values.cast(pa.string()), "</v></c>"]
    return "".join(pc.binary_join_element_wise(*parts, "</row>", "").to_pylist()).encode()


def some_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[::1000].select_dtypes("number")


def fitline(path: Path) -> pd.DataFrame:
    return some_numbers(read_table(path).frame)


def pyarrow(path: Path) -> pd.DataFrame:
    return some_numbers(csv.read_csv(path).to_pandas())


def timed_reading(path: Path) -> Run:
    start = time.perf_counter()
    numbers = fitline(path)
    return Run(time.perf_counter() - start, numbers)


def in_new_process(path: Path) -> Run:
    """`peak` is the growth of the process's resident memory, since tracemalloc does not see Arrow's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process = psutil.Process(pool.submit(warm_up).result())
        before = peak = process.memory_info().rss
        reading = pool.submit(timed_reading, path)
        while not reading.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    run = reading.result()
    run.peak = peak - before
    return run


def warm_up() -> int:
    read_table(b"x,y\n1,a\n2,b\n")
    return os.getpid()


def beside_the_plain_file(label: str, text: bytes, times: int = 1, rounds: int = 2) -> Iterator[Line]:
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        for form, parts in untidy_forms(text, times):
            with (path := Path(folder, "table.csv")).open("wb") as file:
                file.writelines(parts)
            runs[form] = min((in_new_process(path) for _ in range(rounds)), key=lambda run: run.seconds)
    plain = runs.pop("plain")
    for form, run in runs.items():
        assert run.peak
        assert plain.peak
        yield versus(f"{label}, {form}", run, "the plain file", plain, 1 / 1.3)
        yield at_most(
            "  its peak memory over the plain file's", run.peak / plain.peak, 1.3, f"{run.peak / 1e6:,.0f} MB"
        )


@case
def csv_files() -> Iterator[Line]:
    for digits in (4, 15):
        with tempfile.TemporaryDirectory() as folder:
            clean, comma = Path(folder, "clean.csv"), Path(folder, "comma.csv")
            clean.write_bytes(as_csv(measurements(MILLION, digits)))
            comma.write_bytes(with_decimal_commas(clean.read_bytes()))
            ours, commas, peer = race(
                partial(fitline, clean), partial(fitline, comma), partial(pyarrow, clean)
            )
        yield versus(f"clean, {digits} decimals", ours, "pyarrow", peer, 1 / 1.5)
        yield versus(f"decimal commas, {digits} decimals", commas, "pyarrow on the clean file", peer, 1 / 4)


@case
def untidy_csv_files() -> Iterator[Line]:
    text = as_csv(measurements(MILLION))
    yield from beside_the_plain_file("1M × 20", text)
    yield from beside_the_plain_file("5M × 20", text, times=5, rounds=1)


@case
def untidy_csv_shapes() -> Iterator[Line]:
    for label, text in other_shapes().items():
        yield from beside_the_plain_file(label, text, rounds=1)


@case
def workbooks() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        write_workbook(path := Path(folder, "table.xlsx"), measurements(MILLION // 2))
        ours, peer = race(
            partial(fitline, path), lambda: some_numbers(fastexcel.read_excel(path).load_sheet(0).to_pandas())
        )
    yield versus("500,000 rows by 20", ours, "fastexcel", peer, 1 / 1.5)


def longest_waits(content: bytes) -> tuple[float, float]:
    """Of another thread for the GIL, and of Stop for the next report, while a file is read and summarised."""
    ticks, reports, done = [time.perf_counter()], [time.perf_counter()], threading.Event()

    def tick() -> None:
        while not done.wait(0.002):
            ticks.append(time.perf_counter())

    (ticker := threading.Thread(target=tick)).start()
    with watching(lambda _: reports.append(time.perf_counter())):
        column_profile(read_table(content).frame)
    done.set()
    ticker.join()
    return np.diff([*ticks, time.perf_counter()]).max(), np.diff([*reports, time.perf_counter()]).max()


@case
def importing_beside_others() -> Iterator[Line]:
    files = other_shapes() | {"numbers": as_csv(measurements(400_000))}
    with tempfile.TemporaryDirectory() as folder:
        write_workbook(path := Path(folder, "table.xlsx"), measurements(350_000))
        files["a workbook"] = path.read_bytes()
    for label, content in files.items():
        stall, silence = longest_waits(content)
        job = f"{label}, {len(content) / 1e6:.0f} MB"
        yield at_most(f"{job}: the longest stall of another thread", stall, 0.5, "seconds")
        yield at_most(f"{job}: the longest wait for Stop", silence, 1, "seconds")
