"""What one column's cells are, judged from that column alone."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...messages import quoted
from . import doubts
from .cells import (
    WORKBOOK_NUMBER,
    Cells,
    Mask,
    Positions,
    as_mask,
    blanks_as_null,
    is_missing_mark,
    matches,
    plain,
    spread,
)
from .dates import (
    DATE_TYPE,
    IN_HOURS,
    has_short_year,
    numbers_as_dates,
    read_dates,
    read_durations,
    read_iso_dates,
)
from .doubts import Doubt, Urgency
from .numerals import Reading, as_floats, read_bare_numbers, read_numbers
from .options import ReadOptions
from .years import likely_first_year, years_of

_FEW_LEVELS = 12
_FOOTNOTED = r"^([+-]?[\d.,]*\d) ?[*#†‡]{1,3}$"
_FIRST_DAY, _LAST_DAY = np.datetime64("0001-01-01", "us"), np.datetime64("9999-12-31T23:59:59", "us")


@dataclass
class Parsed:
    cells: Cells
    kind: str  # "number", "date" or "category"
    reading: Reading | None = None
    strays: Positions = field(default_factory=lambda: np.arange(0))  # neither values nor missing
    marks: dict[str, int] = field(default_factory=dict)  # what stood for missing, and how often
    distinct: tuple[Cells, Positions] | None = None  # kept for the levels, if it has been worked out
    doubt: Doubt | None = None
    if_no_decimal_comma: Doubt | None = None  # a doubt that the file's other columns may lift
    short_years: NDArray[np.int64] | None = None  # what two-digit years were read as
    century_is_guess: bool = False

    def written(self, at: int) -> str:
        cell = self.cells.slice(at, 1)
        return str(np.asarray(cell)[0] if pa.types.is_temporal(cell.type) else cell[0])

    def as_strings(self) -> Any:
        cells = pc.utf8_trim_whitespace(self.cells.cast(pa.string()))
        if pc.any(pc.ends_with(cells, "e0")).as_py():
            cells = pc.replace_substring_regex(cells, WORKBOOK_NUMBER, r"\1")
        return pd.array(blanks_as_null(cells), dtype="str")


def parse_column(
    name: str, cells: Cells, wanted: str | None, options: ReadOptions, *, is_typed: bool
) -> Parsed:
    """`wanted` is the type that the user chose, and `is_typed` says that the file declares one."""
    if pa.types.is_dictionary(cells.type) and wanted in (None, "category"):
        return Parsed(cells, "category", distinct=distinct_cells(cells))
    parsed = _parse_typed(cells, wanted)
    if parsed is None and is_typed and not wanted:
        return _declared_text(name, as_text(cells))
    parsed = parsed or _parse_text(name, as_text(cells), wanted, options)
    if parsed.reading is None or parsed.kind == "date":
        return parsed
    if options.missing_codes:
        _blank_codes(parsed, options.missing_codes)
    values = parsed.reading.either
    if wanted == "date":
        return _days_as_dates(parsed)
    if wanted or not doubts.may_count_days(name, values):
        return parsed
    dates = _days_as_dates(parsed)
    if len(dates.strays) > len(parsed.strays):
        return parsed
    if is_typed or not doubts.counts_days(name, values):
        text = f"Read {quoted(name)} as numbers, although its name suggests a date."
        return replace(parsed, doubt=Doubt(text, "date", Urgency.OFFER))
    first = int(np.isfinite(values).argmax())
    day = numbers_as_dates(values[first : first + 1])[0].astype("datetime64[D]")
    text = f"Read {quoted(name)} as dates because of its name, so {values[first]:.0f} is {day}."
    # Digits that all spell a valid day are no coincidence.
    return replace(
        dates, doubt=Doubt(text, "number", Urgency.OFFER if values[first] > 1e7 else Urgency.QUESTION)
    )


def _days_as_dates(parsed: Parsed) -> Parsed:
    assert parsed.reading is not None
    values = parsed.reading.either
    dates = numbers_as_dates(values)
    strays = np.union1d(parsed.strays, np.flatnonzero(np.isnat(dates) & ~np.isnan(values)))
    reading = Reading({True: dates}, remarks=["numbers stand for days"])
    return replace(parsed, kind="date", reading=reading, strays=strays)


def _declared_text(name: str, cells: Cells) -> Parsed:
    """It stays text. If it would read as something else, that is offered."""
    words = Parsed(cells, "category", distinct=distinct_cells(cells))
    guess = _parse_text(name, pa.chunked_array([spread(cells).to_pylist()], pa.string()), None, ReadOptions())
    if guess.reading is None or len(guess.strays) or pd.isna(guess.reading.either).all():
        return words
    text = f"The file declares {quoted(name)} as text, so it is a category."
    return replace(words, doubt=Doubt(text, guess.kind, Urgency.OFFER))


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
        return Parsed(as_text(cells), "category", distinct=distinct_cells(cells))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        if getattr(kind, "tz", None):
            cells = pc.local_timestamp(cells)
        dates = np.asarray(cells.cast(pa.timestamp("us"), safe=False), dtype=DATE_TYPE)
        impossible = (dates < _FIRST_DAY) | (dates > _LAST_DAY)
        reading = Reading({True: np.where(impossible, np.datetime64("NaT"), dates)})
        return None if wanted == "number" else Parsed(cells, "date", reading, np.flatnonzero(impossible))
    if pa.types.is_time(kind):
        hours = as_floats(cells.cast(pa.time64("ns")).cast(pa.int64())) / 3.6e12
        return Parsed(cells, "number", Reading({".": hours}, remarks=[IN_HOURS]))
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


def _parse_text(name: str, cells: Cells, wanted: str | None, options: ReadOptions) -> Parsed:
    sample, codes = spread(cells), options.missing_codes
    if pc.any(pc.equal(sample, "")).as_py():
        cells = blanks_as_null(cells)
        sample = spread(cells)
    if not wanted and _are_long_codes(sample.drop_null()):
        return Parsed(cells, "category")
    if reading := read_bare_numbers(cells, sample):
        parsed = Parsed(cells, "number", reading)
        if not wanted and _may_be_codes(name, pc.unique(sample.drop_null())):
            _doubt_numbers(name, parsed, pc.unique(cells.drop_null()))
        return parsed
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
    filled = ~missing & (counts > 0)
    if not wanted and filled.any() and not matches(texts, r"(?i)\d|^[+-]?(inf|infinity|∞)$").any():
        return words
    if not wanted and (doubt := doubts.seasons(name, texts.filter(filled))):
        return replace(words, doubt=doubt)
    kind, reading = _best_reading(texts, counts * filled, wanted)
    stray = pd.isna(reading.either) & filled
    if not wanted and stray.any() and _is_category(kind, counts, ~stray & ~missing, stray):
        return words
    parsed = Parsed(cells, kind, reading, np.flatnonzero(stray[which]), marks, distinct)
    if kind == "date":
        reading = _settle_century(parsed, texts, filled & ~stray, dict(options.first_years).get(name))
    elif not wanted and filled.any() and not stray.any():
        _doubt_numbers(name, parsed, texts.filter(filled))
    reading.values = {
        convention: np.where(missing, np.array(None, values.dtype), values)[which]
        for convention, values in reading.values.items()
    }
    return replace(parsed, reading=reading)


def _best_reading(texts: Cells, counts: Positions, wanted: str | None) -> tuple[str, Reading]:
    """Numbers if most cells are. Otherwise whichever reads the most."""

    def cells_read(option: tuple[str, Reading]) -> int:
        return int(counts[pd.notna(option[1].either)].sum())

    is_footnoted = matches(texts, "[*#†‡]").any() and matches(texts, _FOOTNOTED).any()
    numbers = read_numbers(
        pc.replace_substring_regex(texts, _FOOTNOTED, r"\1") if is_footnoted else texts, counts
    )
    if is_footnoted:
        numbers.remarks.append("a footnote mark after a number is dropped")
    options = [("number", numbers)]
    if 2 * cells_read(options[0]) < counts.sum():
        if wanted != "date":
            options.append(("number", read_durations(texts)))
        if wanted != "number":
            options.append(("date", read_dates(texts)))
    return max(options, key=cells_read)


def _may_be_codes(name: str, texts: Cells) -> bool:
    return bool(doubts.leading_zeros(name, texts) or doubts.lists_of_choices(name, texts))


def _doubt_numbers(name: str, parsed: Parsed, texts: Cells) -> None:
    if ":" in texts[0].as_py():
        parsed.doubt = doubts.clock_codes(name, texts)
    else:
        parsed.doubt = doubts.leading_zeros(name, texts) or doubts.lettered_codes(name, texts)
        parsed.if_no_decimal_comma = doubts.lists_of_choices(name, texts)


def _settle_century(parsed: Parsed, texts: Cells, is_date: Mask, chosen: int | None) -> Reading:
    assert parsed.reading is not None
    reading, short = parsed.reading, is_date & has_short_year(texts)
    if short.any():
        if first_year := chosen or likely_first_year(reading.either[short]):
            reading = read_dates(texts, first_year)
        if len(years := years_of(reading.either[short])):
            parsed.short_years, parsed.century_is_guess = years, bool(first_year and not chosen)
    return reading


def _are_long_codes(cells: Cells) -> bool:
    """A float holds 15 digits. Longer numbers that are all of one length, and not round, are codes."""
    lengths = pc.unique(pc.binary_length(cells))
    return bool(len(lengths) == 1 and matches(cells, r"^\d{16,}$").all() and not matches(cells, "000$").all())


def _has_values(texts: Cells) -> bool:
    _, reading = _best_reading(texts, np.ones(len(texts), dtype=np.intp), None)
    return bool(pd.notna(reading.either).mean() > 0.2)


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
