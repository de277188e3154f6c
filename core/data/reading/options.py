"""What the user can overrule when a file is read."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...messages import FitlineError, quoted

COLUMN_TYPES = ("number", "category", "date")
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
DATE_ORDERS = {True: "Day first: 31/12", False: "Month first: 12/31"}
_BY_COLUMN = {"column_types": str, "missing_marks": bool, "fill_down": bool, "first_years": int}
_NUMBER = r"[-−+]?\d+(\.\d+)?"


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves a choice to the reader. `ReadOptions(**json.loads(...))` restores saved options."""

    sheet: str | None = None
    header_row: int | None = None  # the file's own row number; 0 for no header
    header_depth: int | None = None  # how many rows the header takes
    separator: str | None = None  # one character; " " for any run of spaces
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    column_types: tuple[tuple[str, str], ...] = ()
    missing_codes: tuple[str, ...] = ()
    keep_totals: bool = False
    keep_footer: bool = False
    merge_levels: bool = True
    drop_long_rows: bool = False
    missing_marks: tuple[tuple[str, bool], ...] = ()  # whether NA and its like are missing among words
    fill_down: tuple[tuple[str, bool], ...] = ()  # whether an empty cell repeats the label above it
    first_years: tuple[tuple[str, int], ...] = ()  # where the hundred years of two-digit years start
    merge_similar: tuple[str, ...] = ()  # columns in which "West Side" is "Westside"
    confirmed: tuple[str, ...] = ()  # ids of the guesses that the user has accepted

    def __post_init__(self) -> None:
        # JSON gives lists, which cannot be hashed.
        for field, kind_of_value in _BY_COLUMN.items():
            pairs = tuple(dict(getattr(self, field)).items())
            if not all(isinstance(value, kind_of_value) for _, value in pairs):
                raise FitlineError(f"{field} pairs each column's name with a {kind_of_value.__name__}.")
            object.__setattr__(self, field, pairs)
        object.__setattr__(self, "missing_codes", _codes(self.missing_codes))
        object.__setattr__(self, "merge_similar", tuple(self.merge_similar))
        object.__setattr__(self, "confirmed", tuple(self.confirmed))
        if not all(1000 <= year <= 2900 for _, year in self.first_years):
            raise FitlineError("Two-digit years can start from a year between 1000 and 2900.")
        for name, kind in self.column_types:
            if kind not in COLUMN_TYPES:
                raise FitlineError(f"{quoted(name)} can be a number, category or date, not {quoted(kind)}.")
        if self.decimal not in (None, ".", ","):
            raise FitlineError(f"The decimal mark is a point or a comma, not {quoted(self.decimal)}.")
        separator = self.separator
        if separator is not None and (
            len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'
        ):
            raise FitlineError(f"The separator is one character such as , or ; and not {quoted(separator)}.")
        if (self.header_row or 0) < 0 or (self.header_depth is not None and self.header_depth < 1):
            raise FitlineError(
                "A header starts at row 1 or later and takes at least one row. Use 0 for none."
            )
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
                codecs.lookup(self.encoding)
            except (LookupError, ValueError):
                raise FitlineError(
                    f"{quoted(self.encoding)} is not a known encoding. Try utf-8, cp1252 or cp949."
                ) from None

    def for_columns(self, field: str, names: Iterable[str], value: object) -> dict[str, Any]:
        """The change that gives these columns a value in a field that is set by column. `None` clears it."""
        values = dict(getattr(self, field)) | dict.fromkeys(names, value)
        return {field: tuple((name, each) for name, each in values.items() if each is not None)}

    def of_values(self) -> "ReadOptions":
        """The choices that say what a cell means, which hold for other files of the same columns."""
        return ReadOptions(
            missing_codes=self.missing_codes,
            missing_marks=self.missing_marks,
            fill_down=self.fill_down,
            first_years=self.first_years,
            merge_similar=self.merge_similar,
        )

    def confirming(self, guess: str) -> dict[str, Any]:
        return {"confirmed": (*self.confirmed, guess)}


def typed_codes(text: str, decimal: str | None = None) -> tuple[str, ...]:
    """Codes for missing as a person lists them: with semicolons, or else with commas."""
    comma = r",(?!\d)|(?<!\d)," if decimal == "," else ","
    return _codes(re.split(";" if ";" in text else comma, text))


def _codes(given: str | Iterable[object]) -> tuple[str, ...]:
    if isinstance(given, str):
        return typed_codes(given)
    codes: list[str] = []
    for code in (str(each).strip() for each in given):
        # "-99, -98" and "-99 -98" are no numbers, whereas "-99,5" and "9 999" may be.
        is_list = re.fullmatch(rf"{_NUMBER}((, +|[ ,](?=[-−])| +(?!\d{{3}}\b)){_NUMBER})+", code)
        codes += re.split("[ ,]+", code) if is_list else [code]
    return tuple(dict.fromkeys(filter(None, codes)))
