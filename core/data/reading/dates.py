"""Dates, times and durations as people write them."""

import re
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import Cells, Mask, as_mask, blanks_as_null, each_text, matches
from .numerals import Reading, as_floats

DATE_TYPE = "datetime64[us]"
POSIX_FIRST_YEAR = 1969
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
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in (names[:3], *names.split())}
_WEEKDAY_NAMES = (
    "monday mo montag lundi lunes 월 월요일",
    "tuesday tu tues di dienstag mardi martes 화 화요일",
    "wednesday we weds mi mittwoch mercredi miércoles 수 수요일",
    "thursday th thur thurs do donnerstag jeudi jueves 목 목요일",
    "friday fr freitag vendredi viernes 금 금요일",
    "saturday sa samstag samedi sábado 토 토요일",
    "sunday su so sonntag dimanche domingo 일 일요일",
)
WEEKDAYS = {name: day for day, names in enumerate(_WEEKDAY_NAMES, 1) for name in (names[:3], *names.split())}
# Hours ahead of UTC. Names that several zones share, such as IST, are absent.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2}
_ZONES |= {"eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "edt": -4, "est": -5, "cdt": -5, "cst": -6}
_ZONES |= {"mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b|\(.\)|[년월일年月日]"
)
_CLOCK = r"[ T,]+((오전|오후) )?\d\d?:\d\d.*$"
_TIME = re.compile(
    r"[ t,]+(?:(오전|오후) )?(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"
    rf" ?(?:([ap])\.? ?m\.?)? ?({'|'.join(_ZONES)})? ?(?:([+−-])(\d\d?):?(\d\d)?)?(?: \([\w ]+\))?"
)
IN_HOURS = "times are in hours (1:30:00 is 1.5)"
_DURATION = (
    r"^(?P<sign>-?)(?:(?P<days>\d{1,6}) days?,? )?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?$"
)


def read_iso_dates(cells: Cells, sample: Cells) -> Reading | None:
    """The fast way, for a column of nothing but dates such as 2025-03-04."""
    if not matches(sample.drop_null(), r"^\d{4}-\d\d-\d\d").all():
        return None
    try:
        return Reading({True: np.asarray(cells.cast(pa.timestamp("us")), dtype=DATE_TYPE)})
    except pa.ArrowInvalid:
        return None


def read_dates(cells: Cells, first_year: int = POSIX_FIRST_YEAR) -> Reading:
    """Two-digit years fall in the hundred years from `first_year`."""
    # Days and times of day are parsed apart, since each repeats far more than the pair does.
    days = pc.replace_substring_regex(cells, _CLOCK, "").dictionary_encode()
    clocks = pc.replace_substring_regex(cells, f"(?s)^.*?({_CLOCK})|^.*$", r"\1").dictionary_encode()
    texts = days.dictionary
    pairs = [_day(text, first_year) for text in each_text(texts)]
    seconds, offsets = np.array([_clock(text) for text in each_text(clocks.dictionary)]).reshape(-1, 2).T
    zones = offsets[~np.isnan(offsets)]
    # One place has one offset, or two with summer time. Its own clock tells its days and hours.
    is_one_place = not len(zones) or np.ptp(zones) <= 3600
    if not is_one_place:
        seconds = seconds - np.nan_to_num(offsets)
    times = np.round(seconds * 1e6).astype("timedelta64[us]")[clocks.indices]
    values = {
        day_first: np.array([pair[not day_first] or pair[day_first] for pair in pairs], DATE_TYPE)[
            days.indices
        ]
        + times
        for day_first in (True, False)
    }
    proven = {bool(first) for first, second in pairs if bool(first) != bool(second)}
    doubtful = (
        text for text, pair in zip(each_text(texts), pairs, strict=True) if all(pair) and pair[0] != pair[1]
    )
    remark = "times are as written, without their zone" if is_one_place else "times are in UTC"
    return Reading(values, proven, next(doubtful, None), [remark] if zones.any() else [])


def read_durations(cells: Cells) -> Reading:
    """In hours, and not wrapped at a day. Two parts with a fraction, as in 1:23.4, are in minutes."""
    parts = pc.extract_regex(cells, _DURATION)
    found, parts = as_mask(parts.is_valid()), parts.drop_null()
    days, first, second, third, fraction = (
        as_floats(blanks_as_null(pc.replace_substring(parts.field(name), ",", ".")))
        for name in ("days", "first", "second", "third", "fraction")
    )
    has_three = ~np.isnan(third)
    short = first * 60 + second + np.nan_to_num(fraction)
    if has_three.any():
        # Race times drop a zero hour: 59:30 stands beside 1:02:03.
        long = (np.nan_to_num(days) * 24 + first) * 3600 + second * 60 + third + np.nan_to_num(fraction)
        amounts = np.where(has_three, long, short) / 3600
        remarks = [IN_HOURS] if has_three.all() else [IN_HOURS, "59:30 is minutes and seconds"]
    elif np.isnan(fraction).all():
        amounts = short / 60
        remarks = ["times are in hours (1:30 is 1.5), or in minutes if 1:30 means 90 seconds"]
    else:
        amounts, remarks = short / 60, ["times are in minutes (1:30.0 is 1.5)"]
    values = np.full(len(cells), np.nan)
    values[found] = np.where(as_mask(pc.equal(parts.field("sign"), pa.scalar("-"))), -amounts, amounts)
    return Reading({".": values}, remarks=remarks)


def has_short_year(cells: Cells) -> Mask:
    """For cells that are dates."""
    return ~matches(pc.replace_substring_regex(cells, _CLOCK, ""), r"\d{4}")


def numbers_as_dates(values: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """20250304, a bare year, or a spreadsheet's count of days."""
    whole = np.where(np.abs(values) < 1e8, values, 0).astype(np.int64)
    if ((whole >= 1000) & (whole <= 2500))[np.isfinite(values)].all():
        whole = whole * 10_000 + 101
    compact = pd.to_datetime(whole.astype(str), format="%Y%m%d", errors="coerce").to_numpy(DATE_TYPE)
    seconds = np.round(np.where((values > 0) & (values < 200_000), values, np.nan) * 86_400)
    serial = np.datetime64("1899-12-30", "us") + seconds.astype("timedelta64[s]")
    return np.where(whole >= 10_000_101, compact, serial)


def _day(text: str, first_year: int) -> tuple[date | None, date | None]:
    """The date if the day comes first, and if the month does."""
    text, dated = text.lower(), partial(_date, first_year)
    if len(text) > 40:
        return None, None
    if quarter := re.fullmatch(r"(\d{4})[ -]?q([1-4])|q([1-4])[ -](\d{4})", text):
        return (dated(quarter[1] or quarter[4], 3 * int(quarter[2] or quarter[3]) - 2, 1),) * 2
    spaced = _FILLER.sub(" ", text)
    parts = re.findall(r"[0-9]+|[^\W\d]+|[^\s.,/-]", spaced)
    numbers = [part for part in parts if part.isascii() and part.isdigit()]
    words = [part for part in parts if part not in numbers]
    found = None
    if len(words) == 1 and (month := MONTHS.get(words[0])):
        if len(numbers) == 2:
            day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
            found = dated(year, month, int(day))
        elif len(numbers) == 1 and len(numbers[0]) == 4:
            found = dated(numbers[0], month, 1)
    elif words or (spaced == text and not re.fullmatch(r"\d+([./-]) ?\d+(\1 ?\d+\.?)?", text)):
        pass
    elif len(numbers) == 3 and (len(numbers[0]) == 4 or "년" in text):
        found = dated(numbers[0], int(numbers[1]), int(numbers[2]))
    elif len(numbers) == 3 and "." in text:
        # Dots are written day first everywhere. 1.2.10 is a version.
        if len(numbers[2]) == 4 or len(text) == 8:
            found = dated(numbers[2], int(numbers[1]), int(numbers[0]))
    elif len(numbers) == 3:
        first, second = int(numbers[0]), int(numbers[1])
        return dated(numbers[2], second, first), dated(numbers[2], first, second)
    elif len(numbers) == 2 and "." not in text:
        year, month_text = sorted(numbers, key=len, reverse=True)
        if year[:2] in ("18", "19", "20") and len(year) == 4:
            found = dated(year, int(month_text), 1)
    return found, found


def _date(first_year: int, year: str, month: int, day: int) -> date | None:
    full = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
    valid = (len(year) == 2 or (len(year) == 4 and "1" <= year < "3")) and max(month, day) <= 31
    try:
        return date(full, month, day) if valid else None
    except ValueError:
        return None


def _clock(text: str) -> tuple[float, float]:
    """The time of day, and how far its zone is ahead of UTC if it names one. Both are in seconds."""
    if not text:
        return 0.0, np.nan
    if not (time := _TIME.fullmatch(text.lower())) or int(time[2]) > 24:
        return np.nan, np.nan
    korean, hour, minute, second, half, zone, sign, zone_hour, zone_minute = time.groups("0")
    hours = int(hour)
    if time[1] or time[5]:
        hours = hours % 12 + 12 * (korean == "오후" or half == "p")
    offset = (int(zone_hour) * 60 + int(zone_minute)) * (1 if sign == "+" else -1) + 60 * _ZONES.get(zone, 0)
    seconds = (hours * 60 + int(minute)) * 60 + float(second.replace(",", "."))
    return seconds, 60.0 * offset if time[6] or time[7] else np.nan
