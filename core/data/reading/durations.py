"""Lengths of time, and times of day, written with colons."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import Cells, as_mask, blanks_as_null
from .numerals import Reading, as_floats

IN_HOURS = "times are in hours (1:30:00 is 1.5)"
_DURATION = (
    r"^(?P<sign>-?)(?:(?P<days>\d{1,6}) days?,? )?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?$"
)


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
