"""Levels that are ranges of a number, such as <25, 25-29 and 30+."""

import math
import re
from typing import NamedTuple

_MOST_BANDS = 200
_NUMBER = r"[$€£¥₩]? ?(?P<{0}>-?\d+(?:[.,]\d+)*) ?(?P<{0}_unit>(?!(?:to|and|or)\b)[^\W\d]+|[%€]|°[cf]?)?"
_BAND = re.compile(
    r"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>|over|above|more than)|>=|≥|[(\[])? ?"
    + _NUMBER.format("low")
    + rf"(?: ?(?:[-–—~;]|to|, ) ?(?:<|under)? ?{_NUMBER.format('high')})?[)\]]?"
    + r" ?(?:(?P<less>(?:and|or) (?:under|below|less|fewer|younger))|(?P<more>\+|(?:and|or) \w+))?"
    + r" ?(?P<unit>[^\W\d]+)?"
)


class _Band(NamedTuple):
    low: float
    high: float
    unit: str


def bands_in_order(levels: list[str]) -> list[str] | None:
    """None unless most are bands in one unit. The others, such as Unknown, come last and have no digit."""
    if len(levels) > _MOST_BANDS:
        return None
    bands = {level: band for level in levels if (band := _band(level))}
    others = sorted(level for level in levels if level not in bands)
    units = {band.unit for band in bands.values() if band.unit}
    if len(bands) <= len(others) or len(units) > 1 or any(re.search(r"\d", level) for level in others):
        return None
    return [*sorted(bands, key=lambda level: (bands[level], level)), *others]


def _band(level: str) -> _Band | None:
    found = _BAND.fullmatch(" ".join(level.casefold().replace("−", "-").split()))
    if found is None:
        return None
    low, high = _value(found["low"]), _value(found["high"] or found["low"])
    unit = found["high_unit"] or found["low_unit"] or found["unit"] or ""
    if unit == "k":  # both of 10-20k are thousands, but not both of 500-1k
        low, high, unit = low * (1000 if found["low_unit"] or low <= high else 1), high * 1000, ""
    if not low <= high:
        return None
    if found["below"] or found["less"]:
        low = -math.inf
    elif found["above"] or found["more"] or level.startswith((">", "≥")):
        high = math.inf
    return _Band(low, high, unit.removesuffix("s"))


def _value(text: str) -> float:
    if re.fullmatch(r"-?[1-9]\d{0,2}([.,]\d{3})+", text):
        return float(re.sub("[.,]", "", text))
    return float(text.replace(",", ".")) if len(re.findall("[.,]", text)) < 2 else math.nan
