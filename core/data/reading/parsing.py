"""What one column's cells are, judged from that column alone."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import Cells, Mask, Positions, as_mask, blanks_as_null, is_missing_mark, matches, plain, spread
from .dates import DATE_TYPE, numbers_as_dates, read_dates, read_iso_dates
from .numerals import Reading, as_floats, read_bare_numbers, read_numbers

_FEW_LEVELS = 12
_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|fecha)($|[\W_])|날짜|일자", re.IGNORECASE)


@dataclass
class Parsed:
    cells: Cells
    kind: str  # "number", "date" or "category"
    reading: Reading | None = None
    strays: Positions = field(default_factory=lambda: np.arange(0))  # neither values nor missing
    marks: dict[str, int] = field(default_factory=dict)  # what stood for missing, and how often
    distinct: tuple[Cells, Positions] | None = None  # kept for the levels, if it has been worked out


def parse_column(name: str, cells: Cells, wanted: str | None, codes: tuple[str, ...]) -> Parsed:
    """`wanted` is the type that the user chose, and `codes` are the user's own for missing."""
    if pa.types.is_dictionary(cells.type) and wanted in (None, "category"):
        return Parsed(cells, "category")
    parsed = _parse_typed(cells, wanted) or _parse_text(as_text(cells), wanted, codes)
    if parsed.reading is None or parsed.kind == "date":
        return parsed
    if codes:
        _blank_codes(parsed, codes)
    values = parsed.reading.either
    if wanted == "date" or (wanted is None and _DATE_NAME.search(name) and _counts_days(values)):
        dates = numbers_as_dates(values)
        strays = np.union1d(parsed.strays, np.flatnonzero(np.isnat(dates) & ~np.isnan(values)))
        if wanted or len(strays) == len(parsed.strays):
            reading = Reading({True: dates}, remarks=["numbers stand for days"])
            return replace(parsed, kind="date", reading=reading, strays=strays)
    return parsed


def as_text(cells: Cells) -> Cells:
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "True", "False")
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return pa.chunked_array(
            [[None if cell is None else str(cell) for cell in cells.to_pylist()]], pa.string()
        )


def distinct_cells(cells: Cells) -> tuple[Cells, Positions]:
    """The distinct texts, with "" for an empty cell, and which one each row has."""
    coded = cells.dictionary_encode().combine_chunks()
    texts = pa.concat_arrays(
        [*as_text(pa.chunked_array([coded.dictionary])).fill_null("").chunks, pa.array([""])]
    )
    return texts, np.asarray(coded.indices.cast(pa.int32()).fill_null(len(texts) - 1), dtype=np.intp)


def _parse_typed(cells: Cells, wanted: str | None) -> Parsed | None:
    """Parquet, SPSS and Stata files say what a column is."""
    kind = cells.type
    if wanted == "category":
        return Parsed(as_text(cells), "category")
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        if getattr(kind, "tz", None):
            cells = pc.local_timestamp(cells)
        dates = np.asarray(cells.cast(pa.timestamp("us"), safe=False), dtype=DATE_TYPE)
        return None if wanted == "number" else Parsed(cells, "date", Reading({True: dates}))
    if pa.types.is_duration(kind):
        seconds = np.asarray(cells) / np.timedelta64(1, "s")
        return Parsed(cells, "number", Reading({".": seconds}, remarks=["durations are in seconds"]))
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.string())  # the direct cast does not give the nearest float
    elif not (
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or (wanted and pa.types.is_boolean(kind))
    ):
        return None
    return Parsed(cells, "number", Reading({".": as_floats(cells)}))


def _parse_text(cells: Cells, wanted: str | None, codes: tuple[str, ...]) -> Parsed:
    sample = spread(cells)
    if pc.any(pc.equal(sample, "")).as_py():
        cells = blanks_as_null(cells)
        sample = spread(cells)
    if not wanted and _are_long_codes(sample.drop_null()):
        return Parsed(cells, "category")
    if reading := read_bare_numbers(cells, sample):
        if matches(sample, r"^0\d+$").any():
            reading.remarks.append("leading zeros are dropped; if these are codes, make it a category")
        return Parsed(cells, "number", reading)
    if wanted != "number" and not codes and (reading := read_iso_dates(cells, sample)):
        return Parsed(cells, "date", reading)

    texts, which = distinct = distinct_cells(cells)
    words = Parsed(cells, "category", distinct=distinct)
    if not wanted and len(texts) > 1000 and not _has_values(plain(spread(texts))):
        return words
    counts = np.bincount(which, minlength=len(texts))
    texts = plain(texts)
    missing = is_missing_mark(texts) | as_mask(pc.is_in(texts, pa.array(codes, pa.string())))
    marks = {texts[int(at)].as_py(): int(counts[at]) for at in np.flatnonzero(missing & (counts > 0))}
    marks.pop("", None)
    if missing.all() and len(marks) > 1 and not wanted:
        return words
    options = [("number", read_numbers(texts, counts * ~missing))]
    if (
        wanted != "number"
        and counts[pd.isna(options[0][1].either) & ~missing].sum() > counts[~missing].sum() / 2
    ):
        options.append(("date", read_dates(texts)))
    kind, reading = max(options, key=lambda option: counts[pd.notna(option[1].either) & ~missing].sum())
    stray = pd.isna(reading.either) & ~missing & (counts > 0)
    if not wanted and stray.any() and _is_category(kind, counts, ~stray & ~missing, stray):
        return words
    reading.values = {
        convention: np.where(missing, np.array(None, values.dtype), values)[which]
        for convention, values in reading.values.items()
    }
    return Parsed(cells, kind, reading, np.flatnonzero(stray[which]), marks, distinct)


def _are_long_codes(cells: Cells) -> bool:
    """A float holds 15 digits. Longer numbers that are all of one length, and not round, are codes."""
    lengths = pc.unique(pc.binary_length(cells))
    return bool(len(lengths) == 1 and matches(cells, r"^\d{16,}$").all() and not matches(cells, "000$").all())


def _has_values(texts: Cells) -> bool:
    numbers = read_numbers(texts, np.ones(len(texts), dtype=np.intp)).either
    return bool((~np.isnan(numbers) | ~np.isnat(read_dates(texts).either)).mean() > 0.2)


def _is_category(kind: str, counts: Positions, value: Mask, stray: Mask) -> bool:
    """Whether a mix of values and words is a set of labels, and not a column of values with slips in it."""
    values, strays = counts[value].sum(), counts[stray].sum()
    if kind == "date":
        return bool(values < 3 * strays)
    levels = value.sum() + stray.sum()
    if levels <= _FEW_LEVELS and strays > 1 and values + strays >= 2 * levels:
        return True  # 1, 2, 3, 4+
    return bool(values < strays and (value.sum() <= _FEW_LEVELS or stray.sum() > 2 * value.sum()))


def _blank_codes(parsed: Parsed, codes: tuple[str, ...]) -> None:
    """By value, so that -200 also finds -200,0."""
    assert parsed.reading is not None
    numbers = read_numbers(plain(pa.array(codes)), np.ones(len(codes), dtype=np.intp))
    for convention, values in parsed.reading.values.items():
        for code, number in zip(codes, numbers.values[convention], strict=True):
            if (hit := values == number).any():
                if convention == next(iter(parsed.reading.values)):
                    parsed.marks[code] = parsed.marks.get(code, 0) + int(hit.sum())
                values = np.where(hit, np.nan, values)
        parsed.reading.values[convention] = values


def _counts_days(values: Cells) -> bool:
    """Spreadsheet days from 1954 to 2064, or digits such as 20250304."""
    known = values[~np.isnan(values)]
    return bool(
        len(known) and (((known > 2e4) & (known < 6e4)).all() or ((known > 19e6) & (known < 21e6)).all())
    )
