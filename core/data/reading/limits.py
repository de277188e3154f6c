"""The largest input that is read."""

from ...memory import require_memory
from ...messages import FitlineError

MAX_FILE_BYTES = 2**30
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
# A small workbook or Parquet file can unpack to any size.
MAX_UNPACKED_BYTES = 2 * 2**30
# Rows × columns, at 8 bytes each.
MAX_CELLS = MAX_UNPACKED_BYTES // 8
# Titles, headers and notes are counted before it is known that they are not data.
SPARE_ROWS = 1_000
LONGEST_LINE = 2**24


def require_room(bytes_needed: float) -> None:
    require_memory(bytes_needed, "Reading this file")


def too_long_a_line() -> FitlineError:
    return FitlineError(f"A line is too long for a table within the limit of {MAX_COLUMNS:,} columns.")


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FitlineError("The file is larger than the limit of 1 GB. Save fewer rows or columns.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise FitlineError("The file unpacks to more than the limit of 2 GB. Save fewer rows or columns.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise FitlineError(f"The table has more than the limit of {MAX_ROWS:,} rows. Save a sample of them.")
    if columns > MAX_COLUMNS:
        raise FitlineError(
            f"The table has {columns:,} columns, more than the limit of {MAX_COLUMNS:,}. Save those you need."
        )
    if rows * columns > MAX_CELLS:
        raise FitlineError(
            f"The table has more than the limit of {MAX_CELLS:,} cells. Save fewer rows or columns."
        )
