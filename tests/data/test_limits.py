"""Input past a limit is refused by name, in a process that has too little memory to hold it."""

import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from core.data.reading.files import read_table
from tests.reference import ROOT, require

UNDER_A_CAP = """
import resource, sys
from core.data.reading.files import read_table
from core.messages import FitlineError
used = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmData")) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 400 * 2**20,) * 2)
for path in sys.argv[1:]:
    try:
        print(read_table(path).frame.shape)
    except FitlineError as error:
        print(error)
"""


def too_large(path):
    with path.open("wb") as file:
        file.truncate(2**30 + 1)


def workbook_bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " ")
        archive.filelist[0].file_size = 3 * 2**30


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def long_parquet(path):
    with parquet.ParquetWriter(path, pa.schema({"x": pa.int8()})) as writer:
        for _ in range(11):
            writer.write_table(pa.table({"x": np.zeros(1_000_000, np.int8)}))


def parquet_bomb(path):
    words = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    parquet.write_table(pa.table({"x": words}), path, store_schema=False, write_statistics=False)


CASES = [
    (too_large, "1 GB"),
    (lambda path: path.write_bytes(b"x,y\n" + b"1,2\n" * 10_002_000), "10,000,000 rows"),
    (lambda path: path.write_bytes((b"1," * 2_000 + b"1\n") * 3), "2,001 columns"),
    (lambda path: path.write_bytes(b"1," * 20_000_000), "2,000 columns"),
    (workbook_bomb, "2 GB"),
    (far_cell, "stray cell"),
    (long_parquet, "10,000,000 rows"),
    (parquet_bomb, "2 GB"),
]


def test_limits_hold_under_a_memory_cap(tmp_path):
    require(sys.platform == "linux", "the memory cap needs Linux")
    paths = [tmp_path / str(at) for at in range(len(CASES))]
    for path, (write, _) in zip(paths, CASES, strict=True):
        write(path)
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], cwd=ROOT, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    for message, (_, limit) in zip(done.stdout.splitlines(), CASES, strict=True):
        assert limit in message


@pytest.mark.parametrize("rows", [2, 250])
def test_the_widest_table_opens(rows):
    header = ",".join(f"x{at}" for at in range(2_000))
    text = "\n".join([header, *[",".join(["1.5", "7"] * 1_000)] * rows])
    assert read_table(text.encode()).frame.shape == (rows, 2_000)
