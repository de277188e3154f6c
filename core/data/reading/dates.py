"""Dates as people write them."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import Cells, matches
from .numerals import Reading

DATE_TYPE = "datetime64[us]"
_MONTH_NAMES = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mär mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september sept septembre septiembre",
    "october oktober okt octobre octubre",
    "november novembre noviembre",
    "december dezember dez décembre diciembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in (names[:3], *names.split())}
_FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b|\(.\)|[년월일年月日]"
)
_CLOCK = r"[ T,]+((오전|오후) )?\d\d?:\d\d.*$"
_TIME = re.compile(
    r"[ t,]+(?:(오전|오후) )?(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"
    r" ?([ap]m)? ?(?:z|utc|gmt|([+-])(\d\d):?(\d\d)?)?"
)


def read_iso_dates(cells: Cells, sample: Cells) -> Reading | None:
    """The fast way, for a column of nothing but dates such as 2025-03-04."""
    if not matches(sample.drop_null(), r"^\d{4}-\d\d-\d\d").all():
        return None
    try:
        return Reading({True: np.asarray(cells.cast(pa.timestamp("us")), dtype=DATE_TYPE)})
    except pa.ArrowInvalid:
        return None


def read_dates(cells: Cells) -> Reading:
    # Days and times of day are parsed apart, since each repeats far more than the pair does.
    days = pc.replace_substring_regex(cells, _CLOCK, "").dictionary_encode()
    clocks = pc.replace_substring_regex(cells, f"(?s)^.*?({_CLOCK})|^.*$", r"\1").dictionary_encode()
    texts = days.dictionary.to_pylist()
    pairs = [_day(text) for text in texts]
    seconds = np.array([_seconds(text) for text in clocks.dictionary.to_pylist()])
    times = pd.to_timedelta(np.round(seconds * 1e6), "us").to_numpy("timedelta64[us]")[clocks.indices]
    values = {
        day_first: np.array([pair[not day_first] or pair[day_first] for pair in pairs], DATE_TYPE)[
            days.indices
        ]
        + times
        for day_first in (True, False)
    }
    proven = {bool(first) for first, second in pairs if bool(first) != bool(second)}
    doubtful = (text for text, pair in zip(texts, pairs, strict=True) if all(pair) and pair[0] != pair[1])
    zoned = matches(clocks.dictionary, r"[+-]\d\d").any()
    return Reading(values, proven, next(doubtful, None), ["times are in UTC"] if zoned else [])


def numbers_as_dates(values: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """20250304, a bare year, or a spreadsheet's count of days."""
    whole = np.where(np.abs(values) < 1e8, values, 0).astype(np.int64)
    if ((whole >= 1000) & (whole <= 2500))[np.isfinite(values)].all():
        whole = whole * 10_000 + 101
    compact = pd.to_datetime(whole.astype(str), format="%Y%m%d", errors="coerce").to_numpy(DATE_TYPE)
    seconds = np.round(np.where((values > 0) & (values < 200_000), values, np.nan) * 86_400)
    serial = np.datetime64("1899-12-30", "us") + seconds.astype("timedelta64[s]")
    return np.where(whole >= 10_000_101, compact, serial)


def _day(text: str) -> tuple[date | None, date | None]:
    """The date if the day comes first, and if the month does."""
    text = text.lower()
    if len(text) > 40:
        return None, None
    if quarter := re.fullmatch(r"(\d{4})[ -]?q([1-4])|q([1-4])[ -](\d{4})", text):
        return (_date(quarter[1] or quarter[4], 3 * int(quarter[2] or quarter[3]) - 2, 1),) * 2
    spaced = _FILLER.sub(" ", text)
    parts = re.findall(r"[0-9]+|[^\W\d]+|[^\s.,/-]", spaced)
    numbers = [part for part in parts if part.isascii() and part.isdigit()]
    words = [part for part in parts if part not in numbers]
    found = None
    if len(words) == 1 and (month := _MONTHS.get(words[0])):
        if len(numbers) == 2:
            day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
            found = _date(year, month, int(day))
        elif len(numbers) == 1 and len(numbers[0]) == 4:
            found = _date(numbers[0], month, 1)
    elif words or (spaced == text and not re.fullmatch(r"\d+([./-]) ?\d+(\1 ?\d+\.?)?", text)):
        pass
    elif len(numbers) == 3 and (len(numbers[0]) == 4 or "년" in text):
        found = _date(numbers[0], int(numbers[1]), int(numbers[2]))
    elif len(numbers) == 3 and "." in text:
        # Dots are written day first everywhere. 1.2.10 is a version.
        if len(numbers[2]) == 4 or len(text) == 8:
            found = _date(numbers[2], int(numbers[1]), int(numbers[0]))
    elif len(numbers) == 3:
        first, second = int(numbers[0]), int(numbers[1])
        return _date(numbers[2], second, first), _date(numbers[2], first, second)
    elif len(numbers) == 2 and "." not in text:
        year, month_text = sorted(numbers, key=len, reverse=True)
        if year[:2] in ("18", "19", "20") and len(year) == 4:
            found = _date(year, int(month_text), 1)
    return found, found


def _date(year: str, month: int, day: int) -> date | None:
    # Two-digit years follow POSIX: 69 is 1969 and 68 is 2068.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    valid = (len(year) == 2 or (len(year) == 4 and "1" <= year < "3")) and max(month, day) <= 31
    try:
        return date(century + int(year), month, day) if valid else None
    except ValueError:
        return None


def _seconds(text: str) -> float:
    if not text:
        return 0.0
    if not (time := _TIME.fullmatch(text.lower())) or int(time[2]) > 24:
        return np.nan
    korean, hour, minute, second, half, sign, zone_hour, zone_minute = time.groups("0")
    hours = int(hour)
    if time[1] or time[5]:
        hours = hours % 12 + 12 * (korean == "오후" or half == "pm")
    offset = (int(zone_hour) * 60 + int(zone_minute)) * (-1 if sign == "-" else 1)
    return (hours * 60 + int(minute) - offset) * 60 + float(second.replace(",", "."))
